// SPDX-License-Identifier: GPL-2.0
/*
 * The traffic of "rdmastat selftest": two QPs of one port, connected to each other. It is a
 * program of its own, so that the command needs no libibverbs.
 *
 *   loopback DEVICE PORT write COUNT	make so many RDMA writes
 *   loopback DEVICE PORT fail COUNT	the same, and then lose the peer
 *   loopback DEVICE PORT devx 0	see devx.c
 *
 * It prints one line, and then waits for the end of its input.
 */
#include <errno.h>
#include <netinet/in.h>
#include <time.h>

#include "loopback.h"

#define WRITE_SIZE	64
/* The requests that are outstanding when the peer is lost. */
#define BURST		4
#define PATIENCE	5
/* 4.096 microseconds times 2 to this power, which is 67 ms, for each of the tries. */
#define ACK_TIMEOUT	14
#define RETRIES		3

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static struct ibv_mr *mr;
static struct ibv_ah_attr own_address;
static char buffer[2 * WRITE_SIZE];

void give_up(const char *word, const char *what, int error)
{
	printf("%s %s%s%s\n", word, what, error ? ": " : "", error ? strerror(error) : "");
	exit(EXIT_FAILURE);
}

static void *made(void *object, const char *what)
{
	if (!object)
		give_up("error", what, errno);
	return object;
}

static void check(int error, const char *what)
{
	if (error)
		give_up("error", what, error);
}

static void open_device(const char *name)
{
	for (struct ibv_device **each = ibv_get_device_list(NULL); each && *each; each++)
		if (!strcmp(ibv_get_device_name(*each), name))
			context = made(ibv_open_device(*each), "cannot open the device");
	if (!context)
		give_up("unable", "libibverbs does not list the device: is ib_uverbs loaded?", 0);

	pd = made(ibv_alloc_pd(context), "cannot make a PD");
	cq = made(ibv_create_cq(context, 2 * BURST, NULL, NULL, 0), "cannot make a CQ");
	mr = made(ibv_reg_mr(pd, buffer, sizeof(buffer),
			     IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE),
		  "cannot register memory");
}

/* An IPv4 address under RoCE v2 is the likeliest to be routable. */
static void choose_gid(const struct ibv_port_attr *port)
{
	struct ibv_gid_entry entry;
	int merit, best = 0;

	for (int i = 0; i < port->gid_tbl_len; i++) {
		if (ibv_query_gid_ex(context, own_address.port_num, i, &entry, 0))
			continue;
		merit = 1 + (entry.gid_type == IBV_GID_TYPE_ROCE_V2) +
			2 * !!IN6_IS_ADDR_V4MAPPED((struct in6_addr *)entry.gid.raw);
		if (merit > best) {
			best = merit;
			own_address.grh.dgid = entry.gid;
			own_address.grh.sgid_index = i;
		}
	}
	if (!best)
		give_up("unable", "the port has no address", 0);
	own_address.is_global = 1;
	own_address.grh.hop_limit = 1;
}

static void find_own_address(uint8_t number)
{
	struct ibv_port_attr port;

	check(ibv_query_port(context, number, &port), "cannot query the port");
	own_address.port_num = number;
	own_address.dlid = port.lid;
	if (port.link_layer == IBV_LINK_LAYER_ETHERNET || (port.flags & IBV_QPF_GRH_REQUIRED))
		choose_gid(&port);
}

static struct ibv_qp *create_qp(void)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { .max_send_wr = BURST, .max_send_sge = 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
	};

	return made(ibv_create_qp(pd, &attr), "cannot make a QP");
}

static void move_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	check(ibv_modify_qp(qp, attr, IBV_QP_STATE | mask), "cannot connect a QP");
}

static void connect_qp(struct ibv_qp *qp, const struct ibv_qp *peer)
{
	struct ibv_qp_attr attr = {
		.port_num = own_address.port_num,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.ah_attr = own_address,
		.path_mtu = IBV_MTU_256,
		.dest_qp_num = peer->qp_num,
		.rq_psn = 1000,
		.sq_psn = 1000,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
	};

	move_qp(qp, &attr, IBV_QPS_INIT, IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS);
	move_qp(qp, &attr, IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
		IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
	move_qp(qp, &attr, IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
		IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

static void post_writes(struct ibv_qp *qp, int count)
{
	struct ibv_sge source = { (uintptr_t)buffer, WRITE_SIZE, mr->lkey };
	struct ibv_send_wr *bad, requests[BURST];

	for (int i = 0; i < count; i++)
		requests[i] = (struct ibv_send_wr){
			.next = i + 1 < count ? &requests[i + 1] : NULL,
			.sg_list = &source,
			.num_sge = 1,
			.opcode = IBV_WR_RDMA_WRITE,
			.wr.rdma = { (uintptr_t)buffer + WRITE_SIZE, mr->rkey },
		};
	check(ibv_post_send(qp, requests, &bad), "cannot post a write");
}

static enum ibv_wc_status complete(void)
{
	time_t limit = time(NULL) + PATIENCE;
	struct ibv_wc completion;
	int found;

	while (!(found = ibv_poll_cq(cq, 1, &completion)) && time(NULL) <= limit)
		nanosleep(&(struct timespec){ .tv_nsec = 100000 }, NULL);
	if (found < 1)
		give_up("error", "a write did not complete", 0);
	return completion.status;
}

/* The peer keeps its number, so that no other QP gets the packets. */
static void lose_peer(struct ibv_qp *qp, struct ibv_qp *peer)
{
	unsigned int qpn = qp->qp_num, flushed = 0;
	enum ibv_wc_status status;

	move_qp(peer, &(struct ibv_qp_attr){}, IBV_QPS_RESET, 0);
	post_writes(qp, BURST);
	status = complete();
	if (status == IBV_WC_SUCCESS)
		give_up("error", "a write to a QP in RESET succeeded", 0);
	for (int i = 1; i < BURST; i++)
		flushed += complete() == IBV_WC_WR_FLUSH_ERR;
	check(ibv_destroy_qp(qp), "cannot destroy a QP");
	printf("ok %u %u %u %u\n", qpn, peer->qp_num, status, flushed);
}

static void make_traffic(int count, bool then_fail)
{
	struct ibv_qp *qp = create_qp(), *peer = create_qp();
	enum ibv_wc_status status;

	connect_qp(qp, peer);
	connect_qp(peer, qp);
	while (count-- > 0) {
		post_writes(qp, 1);
		status = complete();
		if (status != IBV_WC_SUCCESS)
			give_up("error", ibv_wc_status_str(status), 0);
	}
	if (then_fail)
		lose_peer(qp, peer);
	else
		puts("ok");
}

int main(int argc, char **argv)
{
	if (argc != 5)
		give_up("error", "this program is for \"rdmastat selftest\" to run", 0);

	open_device(argv[1]);
	find_own_address(atoi(argv[2]));
	if (!strcmp(argv[3], "devx"))
		printf("ok %u\n", devx_name_no_set(create_qp(), own_address.port_num));
	else
		make_traffic(atoi(argv[4]), !strcmp(argv[3], "fail"));
	fflush(stdout);
	getchar();
	return EXIT_SUCCESS;
}
