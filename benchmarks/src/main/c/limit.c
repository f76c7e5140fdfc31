/*
 * What this machine can do between two processes with no library in the way. It prints the nanoseconds of one operation.
 *
 *   limit TEST SIZE COUNT
 *
 * Each side is pinned to a CPU of its own. A latency is half a round trip.
 */
#define _GNU_SOURCE
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SLOTS = 1024, CHUNKS = 8, CHUNK_BYTES = 32 << 10, LARGEST = 16 << 20, APART = 128 };

/* A message and the number that announces it. */
struct slot {
    alignas(APART) atomic_int number;
    alignas(8) char bytes[APART - 8];
};

static struct {
    struct slot out[SLOTS], back[SLOTS];
    alignas(APART) atomic_int taken;
    alignas(APART) atomic_int arrivals;
    alignas(4096) char bulk[LARGEST];
} *shared;

static alignas(4096) char own[LARGEST];
static bool client;
static int size;
/* Messages, or chunks, so far. */
static int number;

static void require(bool condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(1);
    }
}

static void publish(atomic_int *word, int value)
{
    atomic_store_explicit(word, value, memory_order_release);
}

static int await_at_least(atomic_int *word, int least)
{
    int seen;

    while ((seen = atomic_load_explicit(word, memory_order_acquire)) < least) {
    }
    return seen;
}

/* Constant lengths let the compiler copy with plain moves. */
static void copy_short(void *target, const void *source)
{
    if (size == 8)
        memcpy(target, source, 8);
    else if (size == 64)
        memcpy(target, source, 64);
    else
        memcpy(target, source, size);
}

static void put(struct slot *ring)
{
    copy_short(ring[number % SLOTS].bytes, own);
    publish(&ring[number % SLOTS].number, number);
}

static void take(struct slot *ring)
{
    await_at_least(&ring[number % SLOTS].number, number);
    copy_short(own, ring[number % SLOTS].bytes);
}

static void ping_pong(void)
{
    number++;
    if (client) {
        put(shared->out);
        take(shared->back);
    } else {
        take(shared->out);
        put(shared->back);
    }
}

static void stream_short(void)
{
    static int known_taken;

    number++;
    if (client) {
        if (number - known_taken > SLOTS)
            known_taken = await_at_least(&shared->taken, number - SLOTS);
        put(shared->out);
    } else {
        take(shared->out);
        if (number % (SLOTS / 4) == 0)
            publish(&shared->taken, number);
    }
}

/* Both cores copy, a chunk apart. */
static void stream_long(void)
{
    for (int done = 0; done < size; done += CHUNK_BYTES) {
        int length = size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES;
        char *chunk = shared->bulk + ++number % CHUNKS * CHUNK_BYTES;

        if (client) {
            await_at_least(&shared->taken, number - CHUNKS);
            memcpy(chunk, own + done, length);
            publish(&shared->out[0].number, number);
        } else {
            await_at_least(&shared->out[0].number, number);
            memcpy(own + done, chunk, length);
            publish(&shared->taken, number);
        }
    }
}

/* One copy that the target never looks at, as in a stream of RDMA writes. */
static void copy_once(void)
{
    if (client) {
        memcpy(shared->bulk, own, size);
        atomic_signal_fence(memory_order_seq_cst);
    }
}

static void wake(atomic_int *word)
{
    publish(word, number);
    syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static void sleep_on(atomic_int *word)
{
    while (atomic_load(word) != number)
        syscall(SYS_futex, word, FUTEX_WAIT, number - 1, NULL, NULL, 0);
}

static void futex_ping_pong(void)
{
    number++;
    if (client) {
        wake(&shared->out[0].number);
        sleep_on(&shared->back[0].number);
    } else {
        sleep_on(&shared->out[0].number);
        wake(&shared->back[0].number);
    }
}

static long long meet_and_read_clock(void)
{
    static int meetings;
    struct timespec now;

    atomic_fetch_add(&shared->arrivals, 1);
    await_at_least(&shared->arrivals, 2 * ++meetings);
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Inlined, so that the step is too. */
static inline __attribute__((always_inline)) double measure(void (*step)(void), int count)
{
    for (int i = 0; i <= count / 10; i++)
        step();
    long long start = meet_and_read_clock();
    for (int i = 0; i < count; i++)
        step();
    return (double)(meet_and_read_clock() - start) / count;
}

static double run(const char *test, int count)
{
    bool is_short = size <= (int)sizeof shared->out[0].bytes;

    if (strcmp(test, "latency") == 0 && is_short)
        return measure(ping_pong, count) / 2;
    if (strcmp(test, "stream") == 0)
        return is_short ? measure(stream_short, count) : measure(stream_long, count);
    if (strcmp(test, "copy") == 0)
        return measure(copy_once, count);
    if (strcmp(test, "futex") == 0)
        return measure(futex_ping_pong, count) / 2;
    fprintf(stderr, "limit: there is no test %s of %d bytes\n", test, size);
    exit(2);
}

int main(int count, char **arguments)
{
    cpu_set_t cpu;

    if (count != 4 || (size = atoi(arguments[2])) < 0 || size > LARGEST) {
        fprintf(stderr, "usage: limit latency|stream|copy|futex SIZE COUNT\n");
        return 2;
    }
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    require(shared != MAP_FAILED, "mmap");
    pid_t server = fork();
    require(server >= 0, "fork");
    client = server > 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    CPU_ZERO(&cpu);
    CPU_SET(!client, &cpu);
    require(sched_setaffinity(0, sizeof cpu, &cpu) == 0, "sched_setaffinity");
    memset(own, 1, sizeof own);

    double nanos = run(arguments[1], atoi(arguments[3]));
    if (client) {
        printf("%.2f\n", nanos);
        wait(NULL);
    }
    return 0;
}
