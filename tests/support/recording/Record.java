import android.graphics.PointF;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.function.Consumer;
import org.tensorflow.lite.DataType;
import org.tensorflow.lite.support.audio.TensorAudio;
import org.tensorflow.lite.support.common.*;
import org.tensorflow.lite.support.common.ops.*;
import org.tensorflow.lite.support.image.*;
import org.tensorflow.lite.support.image.ops.*;
import org.tensorflow.lite.support.label.*;
import org.tensorflow.lite.support.tensorbuffer.TensorBuffer;

/**
 * Prints jvm.json: what the support library computes and throws on a JVM.
 *
 * <p>It needs tensorflow/tflite-support's classes. No case touches a pixel, so of android.graphics
 * only the two fields of PointF have to work.
 */
public final class Record {
  static final DataType FLOAT32 = DataType.FLOAT32, UINT8 = DataType.UINT8;
  static final Map<String, List<String>> sections = new LinkedHashMap<>();

  public static void main(String[] args) {
    tensorOps();
    positions();
    inverseTransforms();
    audio();
    errors();
    StringJoiner out = new StringJoiner(",\n", "{\n", "\n}");
    sections.forEach((name, rows) -> out.add(json(name) + ": [\n" + String.join(",\n", rows) + "\n]"));
    System.out.println(out);
  }

  static void tensorOps() {
    float[] floats = {
      -3, 1.5f, 254.99f, 300, -0f, -0.99f, 255, 1e-42f, 3e38f, -3e38f, 2147483648f, 16777217,
      Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, 0.1f, 127.5f, -77.7f
    };
    float[] pixels = new float[36], bytes = new float[256];
    for (int i = 0; i < pixels.length; i++) pixels[i] = i * 51 / 7;
    for (int i = 0; i < bytes.length; i++) bytes[i] = i;
    Object[][] ops = {
      {"CastOp", UINT8},
      {"CastOp", FLOAT32},
      {"NormalizeOp", 127.5f, 127.5f},
      {"NormalizeOp", 0f, 255f},
      {"NormalizeOp", 0f, 1f},
      {"NormalizeOp", 0f, 0f},
      {"NormalizeOp", 0.3f, -1e-3f},
      {"NormalizeOp", new float[] {123.675f, 116.28f, 103.53f}, new float[] {58.395f, 57.12f, 57.375f}},
      {"NormalizeOp", new float[] {0, 0, 0}, new float[] {1, 1, 1}},
      {"QuantizeOp", 128f, 0.0078125f},
      {"QuantizeOp", 37f, 0.0173f},
      {"QuantizeOp", 0f, 0.3f},
      {"QuantizeOp", 0f, 0f},
      {"DequantizeOp", 0f, 0.00390625f},
      {"DequantizeOp", 37f, 0.0173f},
      {"DequantizeOp", 3f, 0f},
      {"DequantizeOp", 0f, 0f},
    };
    for (Object[] op : ops) {
      pipeline(FLOAT32, floats, new int[] {6, 3}, new Object[][] {op});
      pipeline(UINT8, pixels, new int[] {3, 4, 3}, new Object[][] {op});
    }
    pipeline(UINT8, floats, new int[] {18}, new Object[][] {});
    pipeline(UINT8, bytes, new int[] {256},
        new Object[][] {{"NormalizeOp", 0f, 255f}, {"QuantizeOp", 0f, 1 / 255f}, {"CastOp", UINT8}});
  }

  static void pipeline(DataType type, float[] values, int[] shape, Object[][] ops) {
    TensorBuffer input = TensorBuffer.createFixedSize(shape, type);
    input.loadArray(values);
    TensorProcessor.Builder builder = new TensorProcessor.Builder();
    for (Object[] op : ops) builder.add(tensorOp(op));
    TensorBuffer out = builder.build().process(input);
    row("tensor_ops", "ops", ops, "type", type, "shape", shape, "values", values,
        "returns_input", out == input, "result_type", out.getDataType(),
        "floats", out.getFloatArray(), "ints", out.getIntArray());
  }

  static TensorOperator tensorOp(Object[] op) {
    return switch ((String) op[0]) {
      case "CastOp" -> new CastOp((DataType) op[1]);
      case "QuantizeOp" -> new QuantizeOp((float) op[1], (float) op[2]);
      case "DequantizeOp" -> new DequantizeOp((float) op[1], (float) op[2]);
      default -> op[1] instanceof float[] mean
          ? new NormalizeOp(mean, (float[]) op[2])
          : new NormalizeOp((float) op[1], (float) op[2]);
    };
  }

  static void positions() {
    Map<String, Consumer<TensorBuffer>> calls = new LinkedHashMap<>();
    calls.put("getFloatArray", TensorBuffer::getFloatArray);
    calls.put("getIntArray", TensorBuffer::getIntArray);
    calls.put("getFloatValue", b -> b.getFloatValue(2));
    calls.put("loadArray", b -> b.loadArray(new int[] {1, 2, 3}));
    calls.put("loadBuffer", b -> b.loadBuffer(b.getBuffer()));
    calls.put("normalize", b -> new NormalizeOp(1, 2).apply(b));
    calls.put("createFrom", b -> TensorBuffer.createFrom(b, UINT8));
    calls.put("getCategoryList", b -> new TensorLabel(List.of("a", "b", "c"), b).getCategoryList());
    for (DataType type : List.of(FLOAT32, UINT8)) {
      calls.forEach((name, call) -> {
        TensorBuffer buffer = TensorBuffer.createFixedSize(new int[] {3}, type);
        buffer.getBuffer().position(1);
        call.accept(buffer);
        row("positions", "type", type, "call", name, "position", buffer.getBuffer().position());
      });
    }
  }

  static void inverseTransforms() {
    Object[] resize = {"ResizeOp", 224, 300}, crop = {"ResizeWithCropOrPadOp", 333, 700};
    Object[][][] pipelines = {
      {resize}, {crop}, {{"ResizeWithCropOrPadOp", 700, 333}},
      {{"Rot90Op", 1}}, {{"Rot90Op", 2}}, {{"Rot90Op", -1}}, {{"Rot90Op", -6}}, {{"Rot90Op", 4}},
      {crop, resize, {"Rot90Op", 3}}, {{"Rot90Op", 1}, crop, {"Rot90Op", -3}, resize},
    };
    for (Object[][] ops : pipelines) {
      ImageProcessor.Builder builder = new ImageProcessor.Builder();
      for (Object[] op : ops) builder.add(imageOp(op));
      PointF p = builder.build().inverseTransform(new PointF(17.3f, 101.9f), 480, 641);
      row("inverse_transforms", "ops", ops, "point", new float[] {17.3f, 101.9f},
          "height", 480, "width", 641, "result", new float[] {p.x, p.y});
    }
  }

  static ImageOperator imageOp(Object[] op) {
    return switch ((String) op[0]) {
      case "Rot90Op" -> new Rot90Op((int) op[1]);
      case "ResizeOp" -> new ResizeOp((int) op[1], (int) op[2], ResizeOp.ResizeMethod.BILINEAR);
      default -> new ResizeWithCropOrPadOp((int) op[1], (int) op[2]);
    };
  }

  static void audio() {
    TensorAudio audio = stereo();
    short[] samples = {32767, -32768, 1, -1, 12345, -20001, 7, 300, 0, 9999};
    for (int[] span : new int[][] {{0, 2}, {2, 2}, {1, 4}, {0, 0}, {0, 10}, {3, 6}}) {
      audio.load(samples, span[0], span[1]);
      TensorBuffer out = audio.getTensorBuffer();
      row("audio", "samples", samples, "span", span, "shape", out.getShape(), "floats", out.getFloatArray());
    }
  }

  static TensorAudio stereo() {
    return TensorAudio.create(
        TensorAudio.TensorAudioFormat.builder().setChannels(2).setSampleRate(8000).build(), 3);
  }

  static void errors() {
    List<String> ab = List.of("a", "b");
    error("unsupported type", () -> TensorBuffer.createDynamic(DataType.INT32));
    error("negative shape", () -> floats(2, -1));
    error("null shape", () -> floats((int[]) null));
    error("copy of null", () -> TensorBuffer.createFrom(null, UINT8));
    error("null array", () -> floats(2).loadArray((float[]) null));
    error("short array", () -> floats(2).loadArray(new float[1]));
    error("array reshapes fixed size", () -> floats(2).loadArray(new float[2], new int[] {1, 2}));
    error("null buffer", () -> floats(2).loadBuffer(null));
    error("short buffer", () -> floats(2).loadBuffer(ByteBuffer.allocate(2)));
    error("buffer reshapes fixed size", () -> floats(2).loadBuffer(ByteBuffer.allocate(4), new int[] {1}));
    error("shape after limit", () -> shortened().getShape());
    error("array after limit", () -> shortened().getFloatArray());
    error("load after limit", () -> shortened().loadArray(new float[2]));
    error("index past the end", () -> floats(2).getFloatValue(2));
    error("negative index", () -> floats(2).getIntValue(-1));
    error("cast to int", () -> new CastOp(DataType.INT32));
    error("zero stddev", () -> new NormalizeOp(1, 0));
    error("zero stddev in a channel", () -> new NormalizeOp(new float[1], new float[1]));
    error("zero scale", () -> new DequantizeOp(1, Float.POSITIVE_INFINITY));
    error("null mean", () -> new NormalizeOp(null, new float[1]));
    error("null stddev", () -> new NormalizeOp(new float[1], null));
    error("unequal channels", () -> new NormalizeOp(new float[1], new float[2]));
    error("no channels", () -> new NormalizeOp(new float[0], new float[0]));
    error("wrong channels", () -> new NormalizeOp(new float[] {1, 2}, new float[] {1, 2}).apply(floats(2, 3)));
    error("null op", () -> new TensorProcessor.Builder().add((TensorOperator) null));
    error("label count", () -> new TensorLabel(ab, floats(1, 3)));
    error("no axis to label", () -> new TensorLabel(List.of("a"), floats(1, 1)));
    error("invalid axis", () -> new TensorLabel(Map.of(2, ab), floats(1, 2)));
    error("null labels", () -> new TensorLabel((List<String>) null, floats(1, 2)));
    error("floats of a matrix", () -> new TensorLabel(ab, floats(2, 3)).getMapWithFloatValue());
    error("categories of a matrix", () -> new TensorLabel(ab, floats(2, 3)).getCategoryList());
    error("first axis unlabelled", () -> new TensorLabel(Map.of(1, ab), floats(3, 2)).getMapWithTensorBuffer());
    error("image of ints", () -> new TensorImage(DataType.INT32));
    error("empty image", () -> new TensorImage().getBuffer());
    error("null bitmap", () -> TensorImage.fromBitmap(null));
    error("rgb of four channels", () -> new TensorImage().load(floats(2, 2, 4)));
    error("rgb batch", () -> new TensorImage().load(floats(2, 2, 2, 3)));
    error("grayscale of rank three", () -> new TensorImage().load(floats(2, 2, 1), ColorSpaceType.GRAYSCALE));
    error("resize grayscale", () -> imageOp(new Object[] {"ResizeOp", 1, 1}).apply(gray()));
    error("crop grayscale", () -> new ResizeWithCropOrPadOp(1, 1).apply(gray()));
    error("rotate grayscale", () -> new Rot90Op().apply(gray()));
    error("no rotation to update", () -> new ImageProcessor.Builder().build().updateNumberOfRotations(1));
    ImageProcessor rotating = new ImageProcessor.Builder().add(new Rot90Op()).build();
    error("second rotation", () -> rotating.updateNumberOfRotations(1, 1));
    error("negative rotation", () -> rotating.updateNumberOfRotations(1, -1));
    error("half a frame", () -> stereo().load(new float[3]));
    error("samples out of range", () -> stereo().load(new short[3], 2, 2));
    error("no audio channels", () -> TensorAudio.TensorAudioFormat.builder().setChannels(0).setSampleRate(1).build());
    error("zero sample rate", () -> TensorAudio.TensorAudioFormat.builder().setSampleRate(0).build());
  }

  static TensorBuffer floats(int... shape) {
    return TensorBuffer.createFixedSize(shape, FLOAT32);
  }

  static TensorBuffer shortened() {
    TensorBuffer buffer = floats(2);
    buffer.getBuffer().limit(4);
    return buffer;
  }

  static TensorImage gray() {
    TensorImage image = new TensorImage();
    image.load(floats(2, 2), ColorSpaceType.GRAYSCALE);
    return image;
  }

  static void error(String name, Runnable call) {
    try {
      call.run();
    } catch (RuntimeException | AssertionError e) {
      row("errors", "case", name, "exception", e.getClass().getSimpleName(),
          "message", Objects.toString(e.getMessage(), ""));
      return;
    }
    throw new IllegalStateException("Nothing was thrown: " + name);
  }

  static void row(String section, Object... fields) {
    StringJoiner row = new StringJoiner(",", "{", "}");
    for (int i = 0; i < fields.length; i += 2) row.add(json(fields[i]) + ":" + json(fields[i + 1]));
    sections.computeIfAbsent(section, key -> new ArrayList<>()).add(row.toString());
  }

  static String json(Object value) {
    if (value instanceof Number || value instanceof Boolean) return value.toString();
    if (!value.getClass().isArray()) return "\"" + value + "\"";
    StringJoiner items = new StringJoiner(",", "[", "]");
    for (int i = 0; i < Array.getLength(value); i++) items.add(json(Array.get(value, i)));
    return items.toString();
  }
}
