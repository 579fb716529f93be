#include "tuner/measure/link.h"

#include "tuner/measure/clock.h"
#include "tuner/measure/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 100 };

/* A new program rather than a fork, which neither OpenCL nor SQLite survives. Returns an errno. */
static int spawn_worker(worker_link *link)
{
    int ends[2];
    char device[16];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    snprintf(device, sizeof device, "%u", link->device);
    char *arguments[] = {"pscan-tune", WORKER_OPTION, device, (char *)link->source_path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], WORKER_SOCKET);
    /* Drivers print on their own, and would tear the progress bar. */
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int error = posix_spawn(&link->pid, "/proc/self/exe", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    link->socket = ends[0];
    if (error) {
        close(ends[0]);
        link->pid = 0;
    }
    return error;
}

/* Returns the worker's wait status. */
static int end_worker(worker_link *link)
{
    int status = 0;
    kill(link->pid, SIGKILL);
    waitpid(link->pid, &status, 0);
    close(link->socket);
    link->pid = 0;
    return status;
}

void link_close(worker_link *link)
{
    if (link->pid)
        end_worker(link);
}

static void note_death(worker_link *link, reply *out)
{
    int status = end_worker(link);
    *out = (reply){.outcome = OUTCOME_CRASHED};
    if (WIFSIGNALED(status))
        snprintf(out->message, sizeof out->message, "the worker died: %s",
                 strsignal(WTERMSIG(status)));
    else
        snprintf(out->message, sizeof out->message, "the worker exited with status %d",
                 WEXITSTATUS(status));
}

static bool must_stop(const worker_link *link)
{
    return was_interrupted() || seconds_now() > link->stop_time;
}

static void await_reply(worker_link *link, reply *out)
{
    double deadline = seconds_now() + link->patience;
    struct pollfd answer = {link->socket, POLLIN, 0};
    while (poll(&answer, 1, TICK_MS) <= 0) {
        link->tick(link->data);
        if (must_stop(link) || seconds_now() > deadline) {
            out->outcome = must_stop(link) ? OUTCOME_STOPPED : OUTCOME_TIMEOUT;
            snprintf(out->message, sizeof out->message, "no answer within %g seconds",
                     link->patience);
            return;
        }
    }
    if (recv(link->socket, out, sizeof *out, MSG_WAITALL) != sizeof *out)
        note_death(link, out);
    if (out->outcome &&
        was_interrupted()) /* the signal may have reached the driver's helpers too */
        out->outcome = OUTCOME_STOPPED;
}

outcome link_ask(worker_link *link, const request *r, reply *out)
{
    *out = (reply){.outcome = OUTCOME_STOPPED};
    if (must_stop(link))
        return out->outcome;
    int error = link->pid ? 0 : spawn_worker(link);
    if (error) {
        snprintf(out->message, sizeof out->message, "cannot start a worker: %s", strerror(error));
        return out->outcome = OUTCOME_BROKEN;
    }
    send(link->socket, r, sizeof *r, MSG_NOSIGNAL); /* a failure shows as the worker's death */
    await_reply(link, out);
    link->tick(link->data);
    if (out->outcome && out->outcome != OUTCOME_BUILD_FAILED)
        link_close(link);
    return out->outcome;
}
