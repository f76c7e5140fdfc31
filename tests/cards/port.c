/*
 * A port's attributes, GIDs and partitions, and the paths from it.
 *
 * An imitated InfiniBand port has a LID and one GID, both made from the last byte of its IPv4 address. A path to such a
 * LID becomes a RoCE path to that address, whose traffic class tells the receiver whether the path had a global route header.
 */
#include "shim.h"

#include <endian.h>

#define FIRST_LID 0x100
#define PORT_GUIDS 0x0002c90300000000
#define DEFAULT_SUBNET 0xfe80000000000000
#define NO_HOST 254
#define CLASS_WITH_GRH 0x20
#define MAX_REAL_GIDS 128

/* Where RoCE v2 leaves these members of the IPv4 header, in the 40 bytes before a datagram. */
#define IPV4_TOS 21
#define IPV4_SOURCE_LAST_BYTE 35
#define IPV4_DESTINATION_LAST_BYTE 39

static uint16_t partitions[] = {0xffff, 0x8001, 0x8002};
static bool gid_table_hidden;

static union ibv_gid gid_of_lid(int lid)
{
    return (union ibv_gid){.global = {htobe64(DEFAULT_SUBNET), htobe64(PORT_GUIDS + lid)}};
}

/* Finds Soft-RoCE's first IPv4 GID. */
static struct ibv_gid_entry ipv4_gid(struct ibv_context *context)
{
    struct ibv_gid_entry entries[MAX_REAL_GIDS];
    ssize_t count = REAL(_ibv_query_gid_table)(context, entries, MAX_REAL_GIDS, 0, sizeof *entries);
    for (ssize_t i = 0; i < count; i++) {
        if (IN6_IS_ADDR_V4MAPPED((struct in6_addr *)entries[i].gid.raw))
            return entries[i];
    }
    fprintf(stderr, "card-shim: imitated InfiniBand needs an IPv4 address on Soft-RoCE's interface\n");
    abort();
}

static int own_lid(struct ibv_context *context)
{
    return FIRST_LID + ipv4_gid(context).gid.raw[15];
}

int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr, size_t length)
{
    struct device *device = device_of(context);
    struct ibv_port_attr whole = {0};
    int result = REAL(ibv_query_port)(context, port, (void *)&whole);
    whole.max_msg_sz = device->card->max_msg_sz;
    whole.flags = 0;
    whole.gid_tbl_len = 1;
    switch (device->card->link) {
    case LINK_ROCE:
        whole.flags = IBV_QPF_GRH_REQUIRED;
        whole.gid_tbl_len = 255;
        break;
    case LINK_INFINIBAND:
        whole.link_layer = IBV_LINK_LAYER_INFINIBAND;
        whole.lid = own_lid(context);
        whole.sm_lid = 1;
        whole.pkey_tbl_len = sizeof partitions / sizeof *partitions;
        whole.flags = has(device, GRH_REQUIRED) ? IBV_QPF_GRH_REQUIRED : 0;
        break;
    case LINK_IWARP:
        break;
    case LINK_EFA:
        /* Linux efa_port_link_layer */
        whole.link_layer = IBV_LINK_LAYER_UNSPECIFIED;
        break;
    }
    memcpy(attr, &whole, MIN(length, sizeof whole));
    return result;
}

/* The exported function fills the struct as far as its member flags. */
EXPORTED int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *attr)
{
    return query_port(context, port, (void *)attr, offsetof(struct ibv_port_attr, port_cap_flags2));
}

static int gids_per_address(const struct device *device)
{
    return has(device, BOTH_ROCE_VERSIONS) ? 2 : 1;
}

EXPORTED int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
    struct device *device = device_of(context);
    if (device->card->link == LINK_ROCE)
        return REAL(ibv_query_gid)(context, port, index / gids_per_address(device), gid);
    if (index != 0)
        return -1;
    /* Linux erdma_query_gid gives an Ethernet address and zeros. */
    *gid = device->card->link == LINK_IWARP ? (union ibv_gid){.raw = {2, 0, 0, 0, 0, 1}} : gid_of_lid(own_lid(context));
    return 0;
}

/* Makes the query of the whole table fail, as its absence does before rdma-core 32. */
EXPORTED void card_hide_gid_table(int hidden)
{
    gid_table_hidden = hidden;
}

EXPORTED ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t max_entries,
                                      uint32_t flags, size_t entry_size)
{
    struct device *device = device_of(context);
    struct ibv_gid_entry real[MAX_REAL_GIDS] = {{.port_num = 1, .gid_type = IBV_GID_TYPE_IB}};
    if (gid_table_hidden || entry_size != sizeof *entries)
        return -EOPNOTSUPP;
    ssize_t count = 1, copies = gids_per_address(device);
    if (device->card->link == LINK_ROCE)
        count = REAL(_ibv_query_gid_table)(context, real, MAX_REAL_GIDS, flags, sizeof *real);
    else
        ibv_query_gid(context, 1, 0, &real[0].gid);
    if (count < 0)
        return count;
    /* Linux rdma_query_gid_table */
    if ((size_t)(count * copies) > max_entries)
        return -EINVAL;
    for (ssize_t i = 0; i < count * copies; i++) {
        entries[i] = real[i / copies];
        entries[i].gid_index = entries[i].gid_index * copies + i % copies;
        if (i % copies < copies - 1)
            entries[i].gid_type = IBV_GID_TYPE_ROCE_V1;
    }
    return count * copies;
}

EXPORTED int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *key)
{
    LOCK_SCOPE;
    if (device_of(context)->card->link != LINK_INFINIBAND)
        return REAL(ibv_query_pkey)(context, port, index, key);
    if ((size_t)index >= sizeof partitions / sizeof *partitions)
        return -1;
    *key = htobe16(partitions[index]);
    return 0;
}

/* Changes the last two partitions of the table, as a subnet manager may. */
EXPORTED void card_set_partitions(int second, int third)
{
    LOCK_SCOPE;
    partitions[1] = second;
    partitions[2] = third;
    for (struct device *device = devices; device; device = device->next)
        raise_event(device, IBV_EVENT_PKEY_CHANGE);
}

/* Soft-RoCE has only the default partition. */
int translate_partition(struct device *device, uint16_t *index)
{
    __be16 key;
    if (ibv_query_pkey(device->context, 1, *index, &key) != 0)
        return EINVAL;
    observed.partition_key = be16toh(key);
    *index = 0;
    return 0;
}

/* Turns the card's path into Soft-RoCE's, or returns the error for a path that the card refuses. */
int translate_path(struct device *device, struct ibv_ah_attr *path)
{
    observed.gid_index = path->grh.sgid_index;
    if (device->card->link != LINK_INFINIBAND) {
        path->grh.sgid_index /= gids_per_address(device);
        return 0;
    }
    if (path->is_global ? path->grh.sgid_index != 0 : has(device, GRH_REQUIRED))
        return EINVAL;

    /* InfiniBand takes any destination, and packets for one that does not exist are lost. */
    union ibv_gid gid = gid_of_lid(path->dlid);
    bool exists = (path->dlid & ~0xff) == FIRST_LID && (!path->is_global || !memcmp(&gid, &path->grh.dgid, sizeof gid));
    struct ibv_gid_entry own = ipv4_gid(device->context);
    own.gid.raw[15] = exists ? path->dlid - FIRST_LID : NO_HOST;
    *path = (struct ibv_ah_attr){
        .grh = {.dgid = own.gid, .sgid_index = own.gid_index, .hop_limit = 1,
                .traffic_class = path->is_global ? CLASS_WITH_GRH : 0},
        .is_global = 1,
        .port_num = path->port_num};
    return 0;
}

EXPORTED struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
    struct ibv_ah_attr path = *attr;
    int error = creation_error(pd->context) ?: translate_path(device_of(pd->context), &path);
    return error ? refuse(error) : REAL(ibv_create_ah)(pd, &path);
}

/* Gives the path that the kernel's rdma_cm would have found on the card. */
EXPORTED int rdma_init_qp_attr(struct rdma_cm_id *id, struct ibv_qp_attr *attr, int *mask)
{
    int result = REAL(rdma_init_qp_attr)(id, attr, mask);
    if (result != 0 || !(*mask & IBV_QP_AV))
        return result;
    /* librdmacm keeps one context for the life of the process, whichever card a test has selected since. */
    struct device *device = &(struct device){.card = selected_card()};
    struct ibv_ah_attr *path = &attr->ah_attr;
    if (device->card->link == LINK_INFINIBAND) {
        path->dlid = FIRST_LID + path->grh.dgid.raw[15];
        path->is_global = has(device, GRH_REQUIRED);
        path->grh.dgid = gid_of_lid(path->dlid);
        path->grh.sgid_index = 0;
    } else {
        /* Linux cma prefers RoCE v2. */
        path->grh.sgid_index = (path->grh.sgid_index + 1) * gids_per_address(device) - 1;
    }
    return 0;
}

/* Gives a datagram on InfiniBand its source LID, and InfiniBand's header or none. */
void translate_datagram(struct request *receive, struct ibv_wc *wc)
{
    uint8_t roce[sizeof(struct ibv_grh)];
    copy_segments(receive, roce, sizeof roce, false);
    wc->slid = FIRST_LID + roce[IPV4_SOURCE_LAST_BYTE];
    struct ibv_grh header = {.version_tclass_flow = htobe32(6u << 28),
                             .paylen = htobe16(wc->byte_len - sizeof header),
                             .next_hdr = 0x1b,
                             .sgid = gid_of_lid(wc->slid),
                             .dgid = gid_of_lid(FIRST_LID + roce[IPV4_DESTINATION_LAST_BYTE])};
    if (roce[IPV4_TOS] != CLASS_WITH_GRH) {
        wc->wc_flags &= ~IBV_WC_GRH;
        memset(&header, 0xa5, sizeof header);
    }
    copy_segments(receive, &header, sizeof header, true);
}
