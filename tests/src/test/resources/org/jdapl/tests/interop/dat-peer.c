/*
 * One end of a connection in C DAPL. It prints a line for each thing that happens to it.
 *
 *   dat-peer ENTRY accept|reject|ignore TEXT
 *   dat-peer ENTRY connect TEXT ADDRESS QUALIFIER TIMEOUT_MS ATTEMPTS
 *
 * TEXT and its NUL are the private data, and also the one message that it sends once connected. It exits when the
 * connection or the last attempt ends. After reject and ignore it stays until its standard input ends.
 * An address is the bytes of its socket address, in hexadecimal. Each attempt has a new endpoint.
 */
#include <dat2/udat.h>
#include <netinet/in.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 8, MESSAGE_BYTES = 256, SEND = 0, RECEIVE = 1 };

#define TRY(call) require(call, #call)
#define NAME(type) case DAT_CONNECTION_EVENT_##type: return #type

static DAT_IA_HANDLE adapter;
static DAT_PZ_HANDLE zone;
static DAT_EVD_HANDLE connections, completions;
static DAT_EP_HANDLE endpoint;
static DAT_LMR_CONTEXT key;
static char messages[2][MESSAGE_BYTES];
static char *text;
static DAT_COUNT text_bytes;

static void require(DAT_RETURN status, const char *call)
{
    const char *type = "?", *subtype = "?";

    if (status == DAT_SUCCESS)
        return;
    dat_strerror(status, &type, &subtype);
    printf("failed %s: %s %s\n", call, type, subtype);
    exit(1);
}

static const char *name_of(DAT_EVENT_NUMBER type)
{
    switch (type) {
        NAME(ESTABLISHED);
        NAME(PEER_REJECTED);
        NAME(NON_PEER_REJECTED);
        NAME(ACCEPT_COMPLETION_ERROR);
        NAME(DISCONNECTED);
        NAME(BROKEN);
        NAME(TIMED_OUT);
        NAME(UNREACHABLE);
    default:
        return "UNKNOWN";
    }
}

/* Shows data up to its NUL, because C's providers report sizes that include their padding. */
static void report(const char *what, const char *data, DAT_COUNT size)
{
    printf("saw %s '%.*s'\n", what, data ? size : 0, data ? data : "");
}

static DAT_EVD_HANDLE new_dispatcher(DAT_EVD_FLAGS kind)
{
    DAT_EVD_HANDLE dispatcher;

    TRY(dat_evd_create(adapter, CAPACITY, DAT_HANDLE_NULL, kind, &dispatcher));
    return dispatcher;
}

static DAT_EVENT next_event(DAT_EVD_HANDLE dispatcher)
{
    DAT_EVENT event;
    DAT_COUNT more;

    TRY(dat_evd_wait(dispatcher, DAT_TIMEOUT_INFINITE, 1, &event, &more));
    return event;
}

static void post(int which, DAT_SEG_LENGTH length)
{
    DAT_LMR_TRIPLET segment = {
        .virtual_address = (DAT_VADDR)(uintptr_t)messages[which], .segment_length = length, .lmr_context = key};
    DAT_DTO_COOKIE cookie = {.as_64 = which};

    if (which == SEND)
        TRY(dat_ep_post_send(endpoint, 1, &segment, cookie, DAT_COMPLETION_DEFAULT_FLAG));
    else
        TRY(dat_ep_post_recv(endpoint, 1, &segment, cookie, DAT_COMPLETION_DEFAULT_FLAG));
}

static void open_adapter(char *entry)
{
    DAT_EVD_HANDLE asynchronous = DAT_HANDLE_NULL;
    DAT_LMR_HANDLE region;
    DAT_REGION_DESCRIPTION memory = {.for_va = messages};

    TRY(dat_ia_open(entry, CAPACITY, &asynchronous, &adapter));
    TRY(dat_pz_create(adapter, &zone));
    TRY(dat_lmr_create(adapter, DAT_MEM_TYPE_VIRTUAL, memory, sizeof messages, zone, DAT_MEM_PRIV_ALL_FLAG,
                       DAT_VA_TYPE_VA, &region, &key, NULL, NULL, NULL));
    connections = new_dispatcher(DAT_EVD_CONNECTION_FLAG);
    completions = new_dispatcher(DAT_EVD_DTO_FLAG);
}

static void create_endpoint(void)
{
    DAT_EP_ATTR limits = {
        .service_type = DAT_SERVICE_TYPE_RC, .max_message_size = MESSAGE_BYTES, .max_recv_dtos = 1,
        .max_request_dtos = 1, .max_recv_iov = 1, .max_request_iov = 1};

    TRY(dat_ep_create(adapter, zone, completions, completions, connections, &limits, &endpoint));
    post(RECEIVE, MESSAGE_BYTES);
}

static void replace_endpoint(void)
{
    DAT_EVENT flushed;

    TRY(dat_ep_free(endpoint));
    while (dat_evd_dequeue(completions, &flushed) == DAT_SUCCESS)
        continue;
    create_endpoint();
}

static void announce(DAT_CONN_QUAL qualifier)
{
    DAT_IA_ATTR attributes;

    TRY(dat_ia_query(adapter, NULL, DAT_IA_FIELD_ALL, &attributes, 0, NULL));
    printf("listening %llu ", (unsigned long long)qualifier);
    for (size_t i = 0; i < sizeof(DAT_SOCK_ADDR6); i++)
        printf("%02x", ((unsigned char *)attributes.ia_address_ptr)[i]);
    putchar('\n');
}

static DAT_CR_HANDLE await_request(void)
{
    DAT_EVD_HANDLE requests = new_dispatcher(DAT_EVD_CR_FLAG);
    DAT_CONN_QUAL qualifier;
    DAT_PSP_HANDLE service_point;
    DAT_CR_PARAM details;

    TRY(dat_psp_create_any(adapter, &qualifier, requests, DAT_PSP_CONSUMER_FLAG, &service_point));
    announce(qualifier);
    DAT_CR_HANDLE request = next_event(requests).event_data.cr_arrival_event_data.cr_handle;
    TRY(dat_cr_query(request, DAT_CR_FIELD_ALL, &details));
    report("CONNECTION_REQUEST", details.private_data, details.private_data_size);
    return request;
}

static void dial(const char *hex, const char *qualifier, const char *timeout_ms)
{
    DAT_SOCK_ADDR6 address = {0};

    for (size_t i = 0; i < sizeof address && 2 * i < strlen(hex); i++)
        sscanf(hex + 2 * i, "%2hhx", (unsigned char *)&address + i);
    TRY(dat_ep_connect(endpoint, (DAT_IA_ADDRESS_PTR)&address, atoi(qualifier), atoi(timeout_ms) * 1000U, text_bytes,
                       text, DAT_QOS_BEST_EFFORT, DAT_CONNECT_DEFAULT_FLAG));
}

/* ESTABLISHED alone proves little: C's scm reports it even when its queue pair could not be connected. */
static void trade_messages(void)
{
    DAT_SEG_LENGTH received = 0;

    memcpy(messages[SEND], text, text_bytes);
    post(SEND, text_bytes);
    for (int left = 2; left > 0; left--) {
        DAT_DTO_COMPLETION_EVENT_DATA completion = next_event(completions).event_data.dto_completion_event_data;

        if (completion.status != DAT_DTO_SUCCESS) {
            printf("failed transfer: status %d\n", completion.status);
            exit(1);
        }
        if (completion.user_cookie.as_64 == RECEIVE)
            received = completion.transfered_length;
    }
    report("MESSAGE", messages[RECEIVE], received);
}

static void follow_connection(void)
{
    for (;;) {
        DAT_EVENT event = next_event(connections);
        DAT_CONNECTION_EVENT_DATA *details = &event.event_data.connect_event_data;

        report(name_of(event.event_number), details->private_data, details->private_data_size);
        if (event.event_number != DAT_CONNECTION_EVENT_ESTABLISHED)
            return;
        trade_messages();
    }
}

int main(int count, char **arguments)
{
    const char *action = count > 2 ? arguments[2] : "";
    int connects = !strcmp(action, "connect"), accepts = !strcmp(action, "accept"), rejects = !strcmp(action, "reject");

    if (count != (connects ? 8 : 4) || !(connects || accepts || rejects || !strcmp(action, "ignore"))
        || strlen(arguments[3]) >= MESSAGE_BYTES) {
        fputs("usage: dat-peer ENTRY accept|reject|ignore TEXT\n"
              "       dat-peer ENTRY connect TEXT ADDRESS QUALIFIER TIMEOUT_MS ATTEMPTS\n", stderr);
        return 2;
    }
    setlinebuf(stdout);
    text = arguments[3];
    text_bytes = strlen(text) + 1;
    open_adapter(arguments[1]);
    create_endpoint();

    if (connects) {
        dial(arguments[4], arguments[5], arguments[6]);
        for (int left = atoi(arguments[7]) - 1; left > 0; left--) {
            follow_connection();
            replace_endpoint();
            dial(arguments[4], arguments[5], arguments[6]);
        }
    } else {
        DAT_CR_HANDLE request = await_request();

        if (accepts)
            TRY(dat_cr_accept(request, endpoint, text_bytes, text));
        if (rejects)
            TRY(dat_cr_reject(request, text_bytes, text));
    }
    if (connects || accepts)
        follow_connection();
    else
        while (getchar() != EOF)
            continue;
    return 0;
}
