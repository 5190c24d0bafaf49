/* A plug-in delegate that takes over float ADD, and logs what happens to it.
 *
 * The structs are the parts of TFLite's C ABI that it needs, on 64-bit Linux.
 * The log is the file named by ADD_DELEGATE_LOG. Options: "offset" is added to every sum, which
 * shows who did the arithmetic; "refuse" makes creation fail, and "fail-prepare" preparation. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK = 0, ERROR = 1, ADD = 0, FLOAT32 = 1 };

typedef struct { int size, data[]; } Ints;
typedef struct { int type; float *data; Ints *dims; char skip[16]; size_t bytes; char rest[64]; } Tensor;
typedef struct { Ints *inputs, *outputs; void *skip[2], *user_data; } Node;
typedef struct Context Context;
typedef struct Delegate Delegate;
typedef struct {
  void *(*init)(Context *, const char *, size_t);
  void (*free)(Context *, void *);
  int (*prepare)(Context *, Node *), (*invoke)(Context *, Node *);
  void *skip;
  int builtin_code;
  const char *custom_name;
  int version;
  void *rest[3];
} Registration;
struct Context {
  size_t tensors_size;
  int (*GetExecutionPlan)(Context *, Ints **);
  Tensor *tensors;
  void *impl;
  int (*ResizeTensor)(Context *, Tensor *, Ints *);
  void *skip[2];
  int (*GetNodeAndRegistration)(Context *, int, Node **, Registration **);
  int (*ReplaceNodeSubsets)(Context *, Registration, const Ints *, Delegate *);
};
struct Delegate {
  void *data;
  int (*Prepare)(Context *, Delegate *);
  void *rest[5];
  float offset; /* Our own fields follow TFLite's. */
  int fails;
};
typedef struct { Delegate *delegate; Ints *nodes; } Params;
typedef struct { Delegate *delegate; int count; struct { int a, b, sum; } adds[]; } Kernel;

static void note(const char *first, const char *second) {
  const char *path = getenv("ADD_DELEGATE_LOG");
  if (!path) return;
  FILE *log = fopen(path, "a");
  fprintf(log, second ? "%s=%s\n" : "%s\n", first, second);
  fclose(log);
}

static void *init(Context *context, const char *buffer, size_t length) {
  const Params *params = (const Params *)buffer;
  Kernel *kernel = malloc(sizeof(Kernel) + params->nodes->size * sizeof kernel->adds[0]);
  kernel->delegate = params->delegate;
  kernel->count = params->nodes->size;
  for (int i = 0; i < kernel->count; i++) {
    Node *node;
    Registration *registration;
    context->GetNodeAndRegistration(context, params->nodes->data[i], &node, &registration);
    kernel->adds[i].a = node->inputs->data[0];
    kernel->adds[i].b = node->inputs->data[1];
    kernel->adds[i].sum = node->outputs->data[0];
  }
  return kernel;
}

static void free_kernel(Context *context, void *kernel) {
  note("free kernel", NULL);
  free(kernel);
}

/* Every sum must be an output of the delegated part, since only those get memory. */
static int prepare(Context *context, Node *node) {
  Kernel *kernel = node->user_data;
  for (int i = 0; i < kernel->count; i++) {
    Tensor *a = &context->tensors[kernel->adds[i].a];
    if (a->bytes != context->tensors[kernel->adds[i].b].bytes) return ERROR;
    size_t size = sizeof(int) * (1 + a->dims->size);
    Ints *dims = memcpy(malloc(size), a->dims, size);
    if (context->ResizeTensor(context, &context->tensors[kernel->adds[i].sum], dims)) return ERROR;
  }
  return OK;
}

static int invoke(Context *context, Node *node) {
  Kernel *kernel = node->user_data;
  for (int i = 0; i < kernel->count; i++) {
    Tensor *all = context->tensors, *sum = &all[kernel->adds[i].sum];
    float *a = all[kernel->adds[i].a].data, *b = all[kernel->adds[i].b].data;
    for (size_t j = 0; j < sum->bytes / sizeof(float); j++)
      sum->data[j] = a[j] + b[j] + kernel->delegate->offset;
  }
  return OK;
}

static int take_adds(Context *context, Delegate *delegate) {
  Ints *plan;
  if (delegate->fails || context->GetExecutionPlan(context, &plan)) return ERROR;
  Ints *taken = calloc(1 + plan->size, sizeof(int));
  for (int i = 0; i < plan->size; i++) {
    Node *node;
    Registration *registration;
    context->GetNodeAndRegistration(context, plan->data[i], &node, &registration);
    if (registration->builtin_code == ADD && context->tensors[node->inputs->data[0]].type == FLOAT32)
      taken->data[taken->size++] = plan->data[i];
  }
  Registration kernel = {init, free_kernel, prepare, invoke, .custom_name = "AddDelegate"};
  int status = context->ReplaceNodeSubsets(context, kernel, taken, delegate);
  free(taken);
  return status;
}

Delegate *tflite_plugin_create_delegate(char **keys, char **values, size_t count,
                                        void (*report)(const char *)) {
  Delegate delegate = {.Prepare = take_adds};
  for (size_t i = 0; i < count; i++) {
    note(keys[i], values[i]);
    if (!strcmp(keys[i], "offset")) delegate.offset = atof(values[i]);
    if (!strcmp(keys[i], "fail-prepare")) delegate.fails = 1;
    if (!strcmp(keys[i], "refuse")) return report("Unknown option: refuse"), NULL;
  }
  note("create", NULL);
  return memcpy(malloc(sizeof delegate), &delegate, sizeof delegate);
}

void tflite_plugin_destroy_delegate(Delegate *delegate) {
  note("destroy", NULL);
  free(delegate);
}
