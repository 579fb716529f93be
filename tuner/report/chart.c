#include "tuner/report/chart.h"

#include "tuner/measure/clock.h"
#include "tuner/report/html.h"

#include <math.h>

enum { LEFT = 52, RIGHT = 500, TOP = 34, BOTTOM = 230, TICKS = 4, SERIES = 3 };

static const char *const series_names[SERIES] = {"copy", "default", "tuned"};

static double speed(const db_winner *w, int series)
{
    const double times[SERIES] = {w->copy_time, w->default_time, w->time};
    return gbps(w->bytes, times[series]);
}

/* The distance between ticks: 1, 2, 2.5 or 5 times a power of ten. */
static double grid_step(const db_winner *winners, size_t count)
{
    static const double multiples[] = {1, 2, 2.5, 5, 10};
    double fastest = 1e-3;
    for (size_t i = 0; i < count; i++)
        for (int series = 0; series < SERIES; series++)
            fastest = fmax(fastest, speed(&winners[i], series));
    double least = fastest / TICKS, decade = pow(10, floor(log10(least)));
    int i = 0;
    while (i < 4 && multiples[i] * decade < least)
        i++;
    return multiples[i] * decade;
}

static double x_of(const db_winner *winners, size_t count, size_t i)
{
    double first = log((double)winners[0].key.count),
           last = log((double)winners[count - 1].key.count);
    double share =
        last > first ? (log((double)winners[i].key.count) - first) / (last - first) : 0.5;
    return LEFT + 14 + share * (RIGHT - LEFT - 28);
}

static double y_of(double value, double step)
{
    return BOTTOM - value / (step * TICKS) * (BOTTOM - TOP);
}

static void write_series(FILE *page, const db_winner *winners, size_t count, int series,
                         double step)
{
    int legend = LEFT + 170 + series * 96;
    fprintf(page,
            "<g class='%s'><path d='M%d 12h22'/><text x='%d' y='16'>%s</text><polyline points='",
            series_names[series], legend, legend + 27, series_names[series]);
    for (size_t i = 0; i < count; i++)
        if (speed(&winners[i], series) > 0)
            fprintf(page, "%.1f,%.1f ", x_of(winners, count, i),
                    y_of(speed(&winners[i], series), step));
    fputs("'/>", page);
    for (size_t i = 0; i < count; i++)
        if (speed(&winners[i], series) > 0)
            fprintf(page, "<circle cx='%.1f' cy='%.1f' r='3'><title>%s: %.1f GB/s</title></circle>",
                    x_of(winners, count, i), y_of(speed(&winners[i], series), step),
                    series_names[series], speed(&winners[i], series));
    fputs("</g>\n", page);
}

void chart_write(FILE *page, const db_winner *winners, size_t count)
{
    double step = grid_step(winners, count);
    fprintf(page,
            "<svg viewBox='0 0 510 270' role='img' aria-label='Speed against size'>"
            "<text x='8' y='16'>GB/s</text><text x='%d' y='266' class='middle'>elements</text>\n",
            (LEFT + RIGHT) / 2);
    for (int tick = 0; tick <= TICKS; tick++) {
        double y = y_of(tick * step, step);
        fprintf(page,
                "<path class='grid' d='M%d %.1fH%d'/><text x='%d' y='%.1f' class='end'>%g</text>",
                LEFT, y, RIGHT, LEFT - 6, y + 4, tick * step);
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(page, "<text x='%.1f' y='%d' class='middle'>", x_of(winners, count, i),
                BOTTOM + 18);
        write_count(page, winners[i].key.count);
        fputs("</text>", page);
    }
    for (int series = 0; series < SERIES; series++)
        write_series(page, winners, count, series, step);
    fputs("</svg>\n", page);
}
