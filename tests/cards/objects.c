/* The index of what the shim knows of each object. Every such record starts with its key. */
#include "shim.h"

#include <search.h>

pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void *tree;

void unlock_at_exit(pthread_mutex_t **held)
{
    pthread_mutex_unlock(*held);
}

static int compare(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct key));
}

void *add_object(size_t size, const void *pointer, uint64_t number)
{
    struct key *object = calloc(1, size);
    *object = (struct key){pointer, number};
    tsearch(object, &tree, compare);
    return object;
}

void *find_object(const void *pointer, uint64_t number)
{
    void **node = tfind(&(struct key){pointer, number}, &tree, compare);
    return node ? *node : NULL;
}

void free_object(void *object)
{
    tdelete(object, &tree, compare);
    free(object);
}

/* Fails a verb that returns a pointer. */
void *refuse(int error)
{
    errno = error;
    return NULL;
}
