#include "tuner/report/progress.h"

#include "tuner/measure/clock.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 16 };

void progress_start(progress *p, double seconds)
{
    double now = seconds_now();
    *p = (progress){.on_terminal = isatty(STDERR_FILENO), .start = now, .end = now + seconds};
}

void progress_clear(progress *p)
{
    if (p->on_terminal)
        fputs("\r\033[K", stderr);
}

void progress_tick(void *data)
{
    progress *p = data;
    double now = seconds_now();
    if (!p->on_terminal || now < p->last_drawn + 0.1)
        return;
    p->last_drawn = now;
    int done = (int)(BAR_WIDTH * fmin((now - p->start) / (p->end - p->start), 1));
    int left = (int)ceil(fmax(p->end - now, 0));
    char best[40] = "", bar[320];
    if (p->best_gbps > 0)
        snprintf(best, sizeof best, "best %.1f GB/s  ", p->best_gbps);
    snprintf(bar, sizeof bar, "[%.*s%*s] %d:%02d left  %s%s", done, "################",
             BAR_WIDTH - done, "", left / 60, left % 60, best, p->task);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, bar);
}

void progress_say(progress *p, const char *format, ...)
{
    va_list arguments;
    progress_clear(p);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    p->last_drawn = 0;
}
