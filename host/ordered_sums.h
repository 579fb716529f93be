/* Float sums. host/ordered.c includes this once for each type. */

typedef real VECTOR TYPED(vector);
typedef real VECTOR LOOSE TYPED(loose_vector);

/* Scans `count` vectors at a position. Without `results`, it only counts them into the list. */
UNROLLED void TYPED(sum_block)(stretch *s, const void *data, void *results, uint64_t position,
                               const unsigned count)
{
    loose_real *list = (loose_real *)s->carries;
    TYPED(vector) x[WHOLE_ROWS / 2], spare;
    EACH_VECTOR(k, count)
    {
        TYPED(vector) own = ((const TYPED(loose_vector) *)data)[k];
        EACH_LEVEL(ADD_LEVEL, own, spare);
        x[k] = own;
    }
    ACROSS_VECTORS(count, x[k] = SPREAD_LAST(x[left]) + x[k])
    real total = x[count - 1][LANE_COUNT(spare) - 1];
    unsigned depth = depth_at(s, position);
    if (results) {
        for (unsigned j = depth; j--;)
            EACH_VECTOR(k, count)
        x[k] = list[j] + x[k];
        EACH_VECTOR(k, count)
        ((TYPED(loose_vector) *)results)[k] = x[k];
    }
    for (uint64_t size = count * LANE_COUNT(spare); position & size; size *= 2)
        total = list[--depth] + total;
    list[depth] = total;
}

#define LANE_WITHIN(l, data, count) (data)[MIN(l, (count)-1)]

static void TYPED(sum_line)(stretch *s)
{
    enum { LANES = VECTOR_BYTES / sizeof(real) };
    const loose_real *data = (const loose_real *)s->data;
    loose_real *results = (loose_real *)s->results;
    if (!s->done)
        memcpy(s->carries, s->last, sizeof(real));
    /* The last vector is left for the end, since it gives the last result. */
    const size_t end = s->rows - s->ends_line, done = s->done;
    size_t first = 0;
    for (; results && first + WHOLE_ROWS <= end; first += WHOLE_ROWS)
        TYPED(sum_block)(s, data + first, results + first, done + first, WHOLE_ROWS / LANES);
    for (; first + WHOLE_ROWS <= end; first += WHOLE_ROWS)
        TYPED(sum_block)(s, data + first, NULL, done + first, WHOLE_ROWS / LANES);
    for (; first + LANES <= end; first += LANES)
        TYPED(sum_block)(s, data + first, results ? results + first : NULL, done + first, 1);
    if (!s->ends_line) {
        if (results)
            memcpy(s->last, results + end - 1, sizeof(real));
        return;
    }
    const unsigned count = (unsigned)(s->rows - first);
    TYPED(vector) x = {EACH_LANE(LANE_WITHIN, data + first, count)};
    TYPED(sum_block)(s, &x, &x, done + first, 1);
    for (unsigned l = 0; results && l < LANES; l++)
        LANE_WITHIN(l, results + first, count) = LANE_WITHIN(l, x, count);
    *(loose_real *)s->last = x[count - 1];
}

/* Each row is a block. On its way through the list, it becomes the total that replaces those which
 * it merges with. */
static void TYPED(sum_strip)(stretch *s)
{
    enum { LANES = STRIP_BYTES / sizeof(real) };
    if (!s->done)
        memcpy(s->carries, s->last, STRIP_BYTES);
    for (size_t row = 0; row < s->rows; row++) {
        const uint64_t position = s->done + row;
        const bool is_last = row + 1 == s->rows;
        unsigned depth = depth_at(s, position);
        real x[LANES];
        memcpy(x, s->data + (ptrdiff_t)row * s->data_pitch, sizeof x);
        for (uint64_t size = 1; position & size; size *= 2) {
            depth--;
            for (unsigned lane = 0; lane < LANES; lane++)
                x[lane] = ((loose_real *)s->carries[depth])[lane] + x[lane];
        }
        memcpy(s->carries[depth], x, sizeof x);
        while ((s->results || is_last) && depth--)
            for (unsigned lane = 0; lane < LANES; lane++)
                x[lane] = ((loose_real *)s->carries[depth])[lane] + x[lane];
        if (s->results)
            memcpy(s->results + (ptrdiff_t)row * s->results_pitch, x, sizeof x);
        if (is_last)
            memcpy(s->last, x, sizeof x);
    }
}
