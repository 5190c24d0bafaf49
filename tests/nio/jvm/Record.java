import java.io.*;
import java.lang.reflect.*;
import java.lang.reflect.Array;
import java.nio.*;
import java.util.*;
import java.util.stream.*;
import java.util.zip.*;

/**
 * Records random calls on java.nio's buffers, for test_jvm_recording.py to replay.
 *
 * <p>To record again, with JDK 17: {@code java Record.java recording.jsonl.gz}
 *
 * <p>Each line is a scenario: the calls on one new buffer and on the buffers derived from it, which
 * are numbered as they appear. A call is {@code [receiver, method, arguments, outcome, the array or
 * buffer arguments afterwards, the receiver's state, the CRC-32 of buffer 0]}.
 */
public class Record {
  static final int SCENARIOS = 120;
  static final int CALLS = 75;
  static final List<Class<?>> TYPES = List.of(ByteBuffer.class, ShortBuffer.class,
      IntBuffer.class, LongBuffer.class, FloatBuffer.class, DoubleBuffer.class);
  static final String FACTORIES = "allocate|allocateDirect|wrap";
  static final String TRANSFERS = "(get|put)(Short|Int|Long|Float|Double)?";
  static final String OTHERS = "position|limit|capacity|remaining|hasRemaining|mark|reset|rewind"
      + "|flip|clear|compact|order|slice|duplicate|asReadOnlyBuffer|equals|mismatch|hasArray|array"
      + "|arrayOffset|as(Short|Int|Long|Float|Double)Buffer";
  static final double[] ODD_FLOATS = {0.0, -0.0, 0.1, 1e-42, 1e300, -1e300, Double.NaN};

  static final Random random = new Random(20240229);
  static final List<Buffer> buffers = new ArrayList<>();

  /** A Java value, and the JSON from which Python rebuilds it. */
  record Argument(Object value, String json) {}

  public static void main(String[] args) throws Exception {
    try (var out = new PrintStream(new GZIPOutputStream(new FileOutputStream(args[0])))) {
      for (int i = 0; i < SCENARIOS; i++) out.println(scenario());
    }
  }

  static String scenario() throws Exception {
    buffers.clear();
    var calls = new ArrayList<String>();
    Class<?> type = random.nextBoolean() ? ByteBuffer.class : pick(TYPES);
    while (buffers.isEmpty()) calls.add(call(type, null, pick(methods(type, FACTORIES))));
    while (calls.size() < CALLS) {
      Buffer buffer = random.nextBoolean() ? buffers.get(0) : pick(buffers);
      Method method = pick(methods(typeOf(buffer), nextNames(buffer)));
      // Android's direct buffers have an array and the JVM's do not.
      if (buffer.isDirect() && method.getName().matches("hasArray|array|arrayOffset")) continue;
      // The JVM's classes differ on which fault they report if this put has a second one.
      boolean takesBuffer = List.of(method.getParameterTypes()).contains(typeOf(buffer));
      if (buffer.isReadOnly() && method.getName().equals("put") && takesBuffer) continue;
      // Apps transfer in loops, and Python takes another path from the second call on.
      int repeats = method.getName().matches(TRANSFERS) ? random.nextInt(1, 4) : 1;
      for (int i = 0; i < repeats; i++) calls.add(call(typeOf(buffer), buffer, method));
    }
    return list(calls.stream());
  }

  static String nextNames(Buffer buffer) {
    // Left to chance, most buffers would be big-endian and used up, and most calls would fail.
    if (!buffer.hasRemaining() && random.nextInt(3) == 0) return "clear";
    if (buffer instanceof ByteBuffer && random.nextInt(6) == 0) return "order";
    return random.nextBoolean() ? TRANSFERS : OTHERS;
  }

  static String call(Class<?> type, Buffer receiver, Method method) throws Exception {
    var arguments = new ArrayList<Argument>();
    for (int i = 0; i < method.getParameterCount(); i++) {
      arguments.add(argument(receiver, method, i));
    }
    String outcome;
    try {
      outcome = json(method.invoke(receiver, arguments.stream().map(Argument::value).toArray()));
    } catch (InvocationTargetException e) {
      Throwable cause = e.getCause();
      // The other exceptions have no message, or another one on Android.
      String message = cause instanceof IllegalArgumentException ? cause.getMessage() : "";
      outcome = "{\"throws\":%s,\"message\":%s}"
          .formatted(quote(cause.getClass().getSimpleName()), quote(message));
    }
    return list(Stream.of(
        receiver == null ? quote(type.getSimpleName()) : "" + numberOf(receiver),
        quote(method.getName()),
        list(arguments.stream().map(Argument::json)),
        outcome,
        list(arguments.stream().map(Argument::value)
            .filter(value -> value instanceof Buffer || value.getClass().isArray())
            .map(value -> value instanceof Buffer buffer ? state(buffer) : json(value))),
        receiver == null ? "null" : state(receiver),
        buffers.isEmpty() ? "null" : "" + checksum(buffers.get(0))));
  }

  static Argument argument(Buffer receiver, Method method, int i) {
    Class<?>[] types = method.getParameterTypes();
    Class<?> type = types[i];
    if (type == ByteOrder.class) {
      return of(random.nextInt(3) == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }
    if (type.isArray()) return array(type.getComponentType(), receiver == null ? 40 : 9);
    if (!type.isPrimitive()) return of(pick(buffers.stream().filter(type::isInstance).toList()));
    if (method.getName().startsWith("put") && types.length <= 2 && i == types.length - 1) {
      return number(type);
    }
    boolean isRangeOfArgument = i > 0 && Stream.of(types).anyMatch(t -> !t.isPrimitive());
    int bound = isRangeOfArgument ? 4 : receiver == null ? 64 : receiver.capacity() + 2;
    return of(random.nextInt(20) == 0 ? -1 : random.nextInt(bound));
  }

  /** Python gets the number before the cast, and has to narrow it in the same way. */
  static Argument number(Class<?> type) {
    if (type == float.class || type == double.class) {
      double wide = random.nextInt(4) == 0
          ? ODD_FLOATS[random.nextInt(ODD_FLOATS.length)] : random.nextInt(-99, 99) / 8.0;
      return new Argument(type == float.class ? (Object) (float) wide : (Object) wide, json(wide));
    }
    long wide = random.nextInt(8) == 0 ? random.nextLong() : random.nextInt(-128, 256);
    Map<Class<?>, Object> casts = Map.of(byte.class, (byte) wide, short.class, (short) wide,
        int.class, (int) wide, long.class, wide);
    return new Argument(casts.get(type), json(wide));
  }

  static Argument array(Class<?> type, int bound) {
    Object array = Array.newInstance(type, random.nextInt(bound));
    for (int i = 0; i < Array.getLength(array); i++) Array.set(array, i, number(type).value());
    return of(array);
  }

  static Argument of(Object value) {
    return new Argument(value, json(value));
  }

  static String json(Object value) {
    if (value instanceof Buffer buffer) return "{\"buffer\":" + numberOf(buffer) + "}";
    if (value instanceof ByteOrder) return "{\"order\":" + quote(value) + "}";
    if (value instanceof Float number) return "" + number.doubleValue();
    if (!value.getClass().isArray()) return "" + value;
    var items = IntStream.range(0, Array.getLength(value)).mapToObj(i -> json(Array.get(value, i)));
    return "{\"array\":%s,\"items\":%s}"
        .formatted(quote(value.getClass().getComponentType()), list(items));
  }

  static String state(Buffer buffer) {
    return list(Stream.of(quote(typeOf(buffer).getSimpleName()), buffer.position(), buffer.limit(),
        buffer.capacity(), buffer.isDirect(), buffer.isReadOnly()));
  }

  /** Over the big-endian bytes of the whole capacity. */
  static long checksum(Buffer buffer) {
    Buffer all = buffer.duplicate().clear();
    ByteBuffer bytes = ByteBuffer.allocate(8 * all.capacity());
    if (all instanceof ByteBuffer b) bytes.put(b);
    if (all instanceof ShortBuffer b) while (b.hasRemaining()) bytes.putShort(b.get());
    if (all instanceof IntBuffer b) while (b.hasRemaining()) bytes.putInt(b.get());
    if (all instanceof LongBuffer b) while (b.hasRemaining()) bytes.putLong(b.get());
    if (all instanceof FloatBuffer b) while (b.hasRemaining()) bytes.putFloat(b.get());
    if (all instanceof DoubleBuffer b) while (b.hasRemaining()) bytes.putDouble(b.get());
    var crc = new CRC32();
    crc.update(bytes.flip());
    return crc.getValue();
  }

  /** By identity, since equal buffers need not be the same one. */
  static int numberOf(Buffer buffer) {
    for (int i = 0; i < buffers.size(); i++) if (buffers.get(i) == buffer) return i;
    buffers.add(buffer);
    return buffers.size() - 1;
  }

  static List<Method> methods(Class<?> type, String names) {
    return Stream.of(type.getMethods())
        .filter(method -> !method.isBridge() && method.getName().matches(names))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  static Class<?> typeOf(Buffer buffer) {
    return TYPES.stream().filter(type -> type.isInstance(buffer)).findFirst().orElseThrow();
  }

  static <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static String list(Stream<?> items) {
    return items.map(String::valueOf).collect(Collectors.joining(",", "[", "]"));
  }

  static String quote(Object text) {
    return "\"" + text + "\"";
  }
}
