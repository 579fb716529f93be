/* What a program compiled with 0.1.0 has built into it. Any later pscan.h must still compile this.
 */
#include <pscan.h>

#define HOLDS(condition) _Static_assert(condition, #condition)
#define WORD sizeof(void *)
#define BY_WIDTH(on_64_bits, on_32_bits) ((WORD == 8) * (on_64_bits) + (WORD == 4) * (on_32_bits))
#define MEMBER(type, name, bytes, offset_64, offset_32)                                            \
    HOLDS(sizeof(((type *)0)->name) == (bytes) &&                                                  \
          offsetof(type, name) == BY_WIDTH(offset_64, offset_32))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type */
#define FUNCTION(name, result, ...) HOLDS(_Generic(name, result(*)(__VA_ARGS__) : 1, default : 0))

/* i386 aligns 64-bit members to 4 bytes, and 32-bit Arm to 8. */
typedef struct {
    cl_ulong member;
} wide;

/* NOLINTBEGIN(bugprone-sizeof-expression): the sizes of pointers are meant */
HOLDS(sizeof(pscan_problem) == BY_WIDTH(128, 112));
HOLDS(_Alignof(pscan_problem) == _Alignof(wide));
MEMBER(pscan_problem, kind, 4, 0, 0);
MEMBER(pscan_problem, op, 4, 4, 4);
MEMBER(pscan_problem, input, 4, 8, 8);
MEMBER(pscan_problem, output, 4, 12, 12);
MEMBER(pscan_problem, accumulator, 4, 16, 16);
MEMBER(pscan_problem, layout, 4, 20, 20);
MEMBER(pscan_problem, segment_type, 4, 24, 24);
MEMBER(pscan_problem, reverse, 1, 28, 28);
MEMBER(pscan_problem, reassociate, 1, 29, 29);
MEMBER(pscan_problem, source, WORD, 32, 32);
MEMBER(pscan_problem, hooks, 4, 40, 36);
MEMBER(pscan_problem, value_size, WORD, 48, 40);
MEMBER(pscan_problem, parameters, WORD, 56, 44);

HOLDS(sizeof(pscan_array) == 2 * WORD);
HOLDS(_Alignof(pscan_array) == WORD);
MEMBER(pscan_array, buffer, WORD, 0, 0);
MEMBER(pscan_array, offset, WORD, 8, 4);

HOLDS(sizeof(pscan_extra) == 2 * WORD);
HOLDS(_Alignof(pscan_extra) == WORD);
MEMBER(pscan_extra, size, WORD, 0, 0);
MEMBER(pscan_extra, value, WORD, 8, 4);

HOLDS(sizeof(pscan_args) == BY_WIDTH(248, _Alignof(wide) == 8 ? 160 : 156));
HOLDS(_Alignof(pscan_args) == _Alignof(wide));
MEMBER(pscan_args, count, WORD, 0, 0);
MEMBER(pscan_args, input, 2 * WORD, 8, 4);
MEMBER(pscan_args, output, 2 * WORD, 24, 12);
MEMBER(pscan_args, init, WORD, 40, 20);
MEMBER(pscan_args, device_init, 2 * WORD, 48, 24);
MEMBER(pscan_args, total, 2 * WORD, 64, 32);
MEMBER(pscan_args, outer, WORD, 80, 40);
MEMBER(pscan_args, inner, WORD, 88, 44);
MEMBER(pscan_args, segments, 2 * WORD, 96, 48);
MEMBER(pscan_args, segment_count, WORD, 112, 56);
MEMBER(pscan_args, gates, 2 * WORD, 120, 60);
MEMBER(pscan_args, extra, WORD, 136, 68);
MEMBER(pscan_args, extra_count, WORD, 144, 72);
MEMBER(pscan_args, device_count, 2 * WORD, 152, 76);
MEMBER(pscan_args, output_count, 2 * WORD, 168, 84);
/* NOLINTEND(bugprone-sizeof-expression) */

HOLDS(PSCAN_OK == 0 && PSCAN_ERROR_ARGUMENT == 1 && PSCAN_ERROR_UNSUPPORTED == 2);
HOLDS(PSCAN_ERROR_BUILD == 3 && PSCAN_ERROR_MEMORY == 4 && PSCAN_ERROR_OPENCL == 5);
HOLDS(PSCAN_TYPE_DEFAULT == 0 && PSCAN_I8 == 1 && PSCAN_U8 == 2);
HOLDS(PSCAN_I16 == 3 && PSCAN_U16 == 4 && PSCAN_I32 == 5);
HOLDS(PSCAN_U32 == 6 && PSCAN_I64 == 7 && PSCAN_U64 == 8);
HOLDS(PSCAN_F16 == 9 && PSCAN_F32 == 10 && PSCAN_F64 == 11);
HOLDS(PSCAN_CUSTOM_TYPE == 12);
HOLDS(PSCAN_SUM == 0 && PSCAN_PRODUCT == 1 && PSCAN_MIN == 2);
HOLDS(PSCAN_MAX == 3 && PSCAN_AND == 4 && PSCAN_OR == 5);
HOLDS(PSCAN_XOR == 6 && PSCAN_RECURRENCE == 7 && PSCAN_CUSTOM_OP == 8);
HOLDS(PSCAN_INCLUSIVE == 0 && PSCAN_EXCLUSIVE == 1 && PSCAN_REDUCE == 2);
HOLDS(PSCAN_SELECT == 3);
HOLDS(PSCAN_FLAT == 0 && PSCAN_AXIS == 1 && PSCAN_BY_FLAGS == 2);
HOLDS(PSCAN_BY_OFFSETS == 3 && PSCAN_BY_KEYS == 4);
HOLDS(PSCAN_HOOK_LOAD == 1 && PSCAN_HOOK_STORE == 2 && PSCAN_HOOK_KEEP == 4);
HOLDS(sizeof(pscan_status) == 4);

FUNCTION(pscan_error_message, const char *, void);
FUNCTION(pscan_version, const char *, void);
FUNCTION(pscan_open, pscan_status, cl_context, cl_device_id, const char *, pscan_context **);
FUNCTION(pscan_open_device, pscan_status, unsigned, const char *, pscan_context **);
FUNCTION(pscan_close, void, pscan_context *);
FUNCTION(pscan_plan_create, pscan_status, pscan_context *, const pscan_problem *, pscan_plan **);
FUNCTION(pscan_plan_destroy, void, pscan_plan *);
FUNCTION(pscan_prepare, pscan_status, pscan_plan *, cl_command_queue, const pscan_args *);
FUNCTION(pscan_enqueue, pscan_status, pscan_plan *, cl_command_queue, const pscan_args *, cl_uint,
         const cl_event *, cl_event *);
FUNCTION(pscan_run, pscan_status, pscan_plan *, const void *, void *, size_t, const void *, void *);
FUNCTION(pscan_explain, int, pscan_plan *, const pscan_args *, char *, size_t);
