/* Asynchronous events: Soft-RoCE's, and those that the shim raises. */
#include "shim.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

void open_events(struct device *device)
{
    int both = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event readable = {.events = EPOLLIN};
    device->real_async_fd = device->context->async_fd;
    if (pipe2(device->event_pipe, O_CLOEXEC | O_NONBLOCK) || fcntl(device->real_async_fd, F_SETFL, O_NONBLOCK) ||
        epoll_ctl(both, EPOLL_CTL_ADD, device->real_async_fd, &readable) ||
        epoll_ctl(both, EPOLL_CTL_ADD, device->event_pipe[0], &readable)) {
        perror("card-shim: the descriptors for events");
        abort();
    }
    device->context->async_fd = both;
}

void close_events(struct device *device)
{
    close(device->context->async_fd);
    close(device->event_pipe[0]);
    close(device->event_pipe[1]);
    device->context->async_fd = device->real_async_fd;
}

/* Raises an event of the device or of its port. */
void raise_event(struct device *device, enum ibv_event_type type)
{
    struct ibv_async_event event = {.element.port_num = type == IBV_EVENT_DEVICE_FATAL ? 0 : 1, .event_type = type};
    if (write(device->event_pipe[1], &event, sizeof event) != sizeof event)
        abort();
}

static int take_event(struct device *device, struct ibv_async_event *event)
{
    LOCK_SCOPE;
    if (read(device->event_pipe[0], event, sizeof *event) == sizeof *event)
        return 0;

    int result;
    /* Soft-RoCE's events of the flush that stands for the card's death are not the card's. */
    while ((result = WITH_REAL_ASYNC_FD(device, REAL(ibv_get_async_event)(device->context, event))) == 0 &&
           device->health != ALIVE)
        REAL(ibv_ack_async_event)(event);
    /* Linux ib_uverbs_event_read */
    if (device->health == REMOVED)
        errno = EIO;
    return result;
}

EXPORTED int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
    pthread_mutex_lock(&mutex);
    struct pollfd both = {.fd = context->async_fd, .events = POLLIN};
    pthread_mutex_unlock(&mutex);
    bool blocking = !(fcntl(both.fd, F_GETFL) & O_NONBLOCK);
    int result;
    while ((result = take_event(device_of(context), event)) != 0 && errno == EAGAIN && blocking)
        poll(&both, 1, -1);
    return result;
}
