/* Float sums. host/ordered.c includes this once for each type. */

/* Scans `count` elements at a position, of which `real_count` are the line's. */
UNROLLED void TYPED(sum_block)(stretch *s, const loose_real *data, loose_real *results,
                               uint64_t position, const unsigned count, unsigned real_count)
{
    loose_real *list = (loose_real *)s->carries;
    real x[WHOLE_ROWS];
    for (unsigned i = 0; i < count; i++)
        x[i] = data[i];
    IN_FIXED_ORDER(count, x[i] = x[left] + x[i])
    real total = x[count - 1];
    unsigned depth = depth_at(s, position);
    if (results) {
        for (unsigned j = depth; j--;)
            for (unsigned i = 0; i < count; i++)
                x[i] = list[j] + x[i];
        for (unsigned i = 0; i < count; i++)
            results[i] = x[i];
        *(loose_real *)s->last = results[real_count - 1];
    }
    for (uint64_t size = count; position & size; size *= 2)
        total = list[--depth] + total;
    list[depth] = total;
}

static void TYPED(sum_line)(stretch *s)
{
    enum { SHORT_BLOCK = 8 };
    const loose_real *data = (const loose_real *)s->data;
    loose_real *results = (loose_real *)s->results;
    if (!s->done)
        memcpy(s->carries, s->last, sizeof(real));
    /* A reduction's last block takes the carries, and so is left for the loop at the end. */
    size_t first = 0, end = s->rows - (!results && s->ends_line);
    if (results)
        for (; first + WHOLE_ROWS <= end; first += WHOLE_ROWS)
            TYPED(sum_block)(s, data + first, results + first, s->done + first, WHOLE_ROWS, WHOLE_ROWS);
    else
        for (; first + WHOLE_ROWS <= end; first += WHOLE_ROWS)
            TYPED(sum_block)(s, data + first, NULL, s->done + first, WHOLE_ROWS, WHOLE_ROWS);
    for (; first < s->rows; first += SHORT_BLOCK) {
        unsigned count = MIN(s->rows - first, SHORT_BLOCK);
        real x[SHORT_BLOCK];
        for (unsigned i = 0; i < SHORT_BLOCK; i++)
            x[i] = data[first + MIN(i, count - 1)];
        TYPED(sum_block)(s, x, x, s->done + first, SHORT_BLOCK, count);
        for (unsigned i = 0; results && i < SHORT_BLOCK; i++)
            results[first + MIN(i, count - 1)] = x[MIN(i, count - 1)];
    }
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
