/*
 * C DAPL's side of PostCost.java: posts sends of 8 bytes, takes their completions, and prints the nanoseconds for each.
 *
 *   post-cost ENTRY BATCH COUNT
 */
#include <dat2/udat.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { QUALIFIER = 45248, CAPACITY = 64 };

#define TRY(call) require((call) == DAT_SUCCESS, #call)

static DAT_IA_HANDLE adapter;
static DAT_PZ_HANDLE zone;
static DAT_EVD_HANDLE connections, completions;
static DAT_LMR_TRIPLET message = {.segment_length = 8};

static void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "post-cost: %s failed\n", what);
        exit(1);
    }
}

static DAT_EVD_HANDLE new_dispatcher(DAT_EVD_FLAGS kind)
{
    DAT_EVD_HANDLE dispatcher;

    TRY(dat_evd_create(adapter, CAPACITY, DAT_HANDLE_NULL, kind, &dispatcher));
    return dispatcher;
}

static DAT_EP_HANDLE new_endpoint(void)
{
    DAT_EP_HANDLE endpoint;
    DAT_EP_ATTR options = {
        .service_type = DAT_SERVICE_TYPE_RC, .max_message_size = 8, .max_recv_dtos = 1, .max_request_dtos = CAPACITY,
        .max_recv_iov = 1, .max_request_iov = 1,
    };

    TRY(dat_ep_create(adapter, zone, completions, completions, connections, &options, &endpoint));
    return endpoint;
}

static DAT_EVENT expect(DAT_EVD_HANDLE dispatcher, DAT_EVENT_NUMBER type)
{
    DAT_EVENT event;
    DAT_COUNT more;

    TRY(dat_evd_wait(dispatcher, 10 * 1000 * 1000, 1, &event, &more));
    require(event.event_number == type, "connecting");
    return event;
}

static DAT_EP_HANDLE connect_to_itself(void)
{
    DAT_EVD_HANDLE requests = new_dispatcher(DAT_EVD_CR_FLAG);
    DAT_EP_HANDLE client = new_endpoint();
    DAT_PSP_HANDLE listener;
    DAT_IA_ATTR attributes;

    TRY(dat_ia_query(adapter, NULL, DAT_IA_FIELD_ALL, &attributes, 0, NULL));
    TRY(dat_psp_create(adapter, QUALIFIER, requests, DAT_PSP_CONSUMER_FLAG, &listener));
    TRY(dat_ep_connect(client, attributes.ia_address_ptr, QUALIFIER, DAT_TIMEOUT_INFINITE, 0, NULL, DAT_QOS_BEST_EFFORT,
                       DAT_CONNECT_DEFAULT_FLAG));
    DAT_EVENT request = expect(requests, DAT_CONNECTION_REQUEST_EVENT);
    TRY(dat_cr_accept(request.event_data.cr_arrival_event_data.cr_handle, new_endpoint(), 0, NULL));
    expect(connections, DAT_CONNECTION_EVENT_ESTABLISHED);
    expect(connections, DAT_CONNECTION_EVENT_ESTABLISHED);
    return client;
}

static double measure(DAT_EP_HANDLE endpoint, int batch, long count)
{
    struct timespec start, end;
    uint64_t done = 0;
    DAT_EVENT event;
    DAT_DTO_COMPLETION_EVENT_DATA *completion = &event.event_data.dto_completion_event_data;

    clock_gettime(CLOCK_MONOTONIC, &start);
    while (done < count) {
        for (int i = 0; i < batch; i++)
            TRY(dat_ep_post_send(endpoint, 1, &message, (DAT_DTO_COOKIE){.as_64 = done + i}, DAT_COMPLETION_DEFAULT_FLAG));
        for (int i = 0; i < batch; i++) {
            TRY(dat_evd_dequeue(completions, &event));
            require(completion->status == DAT_DTO_SUCCESS && completion->user_cookie.as_64 == done++, "a send");
        }
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / done;
}

int main(int count, char **arguments)
{
    static char memory[8];
    DAT_EVD_HANDLE asynchronous = DAT_HANDLE_NULL;
    DAT_LMR_HANDLE region;

    if (count != 4) {
        fprintf(stderr, "usage: post-cost ENTRY BATCH COUNT\n");
        return 2;
    }
    TRY(dat_ia_open(arguments[1], 8, &asynchronous, &adapter));
    TRY(dat_pz_create(adapter, &zone));
    connections = new_dispatcher(DAT_EVD_CONNECTION_FLAG);
    completions = new_dispatcher(DAT_EVD_DTO_FLAG);
    TRY(dat_lmr_create(adapter, DAT_MEM_TYPE_VIRTUAL, (DAT_REGION_DESCRIPTION){.for_va = memory}, sizeof memory, zone,
                       DAT_MEM_PRIV_LOCAL_READ_FLAG, DAT_VA_TYPE_VA, &region, &message.lmr_context, NULL, NULL, NULL));
    message.virtual_address = (uintptr_t)memory;

    DAT_EP_HANDLE endpoint = connect_to_itself();
    measure(endpoint, atoi(arguments[2]), atol(arguments[3]) / 10);
    printf("%.2f\n", measure(endpoint, atoi(arguments[2]), atol(arguments[3])));
    return 0;
}
