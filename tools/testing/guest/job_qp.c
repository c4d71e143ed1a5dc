// SPDX-License-Identifier: GPL-2.0
/* The job's QPs, and traffic between them. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "job.h"

#define MAX_QPS		16384
#define IPV4_GID_INDEX	1
#define TIMEOUT_17_MS	12
#define QKEY		0x1111

static struct ibv_qp *qps[MAX_QPS];
static int num_qps, retries, rnr_retries;
/* A LID, a GID or an IPv4 address. With none, the peer is on the same port. */
static const char *peer_address;

/* By its number, or as "last". */
struct ibv_qp **find_qp(const char *qpn)
{
	if (num_qps && qpn && !strcmp(qpn, "last"))
		return &qps[num_qps - 1];
	for (int i = 0; i < num_qps; i++)
		if (qps[i]->qp_num == number(qpn))
			return &qps[i];
	return NULL;
}

static int to_init(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = 1,
		.qkey = QKEY,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
	};

	if (qp->qp_type == IBV_QPT_RAW_PACKET)
		return ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT);

	if (qp->qp_type == IBV_QPT_RC)
		attr.qp_access_flags |= IBV_ACCESS_REMOTE_READ;
	if (qp->qp_type == IBV_QPT_RC && context->device->name[0] == 'r')
		attr.qp_access_flags |= IBV_ACCESS_REMOTE_ATOMIC;
	return ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
			     (qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
}

static int to_rtr(struct ibv_qp *qp, unsigned int peer)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer,
		.max_dest_rd_atomic = 1,
		.min_rnr_timer = 1,
		.ah_attr = { .port_num = 1, .dlid = 1, .grh.hop_limit = 1 },
	};
	struct ibv_port_attr port;
	int mask = IBV_QP_STATE;

	if (ibv_query_port(context, 1, &port))
		return errno;
	if (port.link_layer == IBV_LINK_LAYER_ETHERNET) {
		attr.ah_attr.is_global = 1;
		attr.ah_attr.grh.sgid_index = IPV4_GID_INDEX;
		if (ibv_query_gid(context, 1, IPV4_GID_INDEX, &attr.ah_attr.grh.dgid))
			return errno;
	}

	if (peer_address && strchr(peer_address, '.'))
		inet_pton(AF_INET, peer_address, &attr.ah_attr.grh.dgid.raw[12]);
	else if (peer_address && strchr(peer_address, ':'))
		attr.ah_attr.is_global = inet_pton(AF_INET6, peer_address, &attr.ah_attr.grh.dgid);
	else if (peer_address)
		attr.ah_attr.dlid = number(peer_address);

	if (qp->qp_type != IBV_QPT_UD)
		mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	if (qp->qp_type == IBV_QPT_RC || qp->qp_type == IBV_QPT_XRC_RECV)
		mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	return ibv_modify_qp(qp, &attr, mask);
}

/* retries COUNT RNR_COUNT: for later QPs. With none, the packets on the wire are known exactly. */
int set_retries(char **words)
{
	retries = number(words[0]);
	rnr_retries = number(words[1]);
	return 0;
}

static int to_rts(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTS,
		.max_rd_atomic = 1,
		.timeout = retries && !rnr_retries ? TIMEOUT_17_MS : 0,
		.retry_cnt = retries,
		.rnr_retry = rnr_retries,
	};
	int mask = IBV_QP_STATE | IBV_QP_SQ_PSN;

	if (qp->qp_type == IBV_QPT_RC)
		mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_MAX_QP_RD_ATOMIC;
	return ibv_modify_qp(qp, &attr, mask);
}

/*
 * Go forward through the states until @state, or straight to RESET or ERR, or out of SQE. Or
 * make a move that must be refused, or only have the driver ask firmware for the state.
 */
static int move(struct ibv_qp *qp, const char *state, unsigned int peer)
{
	static const char * const names[] = { "reset", "init", "rtr", "rts" };
	struct ibv_qp_attr attr = {};
	int err = 0;

	if (!strcmp(state, "reset") || !strcmp(state, "err")) {
		attr.qp_state = *state == 'r' ? IBV_QPS_RESET : IBV_QPS_ERR;
		return ibv_modify_qp(qp, &attr, IBV_QP_STATE);
	}

	if (!strcmp(state, "bad-init")) {
		attr = (struct ibv_qp_attr){ IBV_QPS_INIT, .port_num = 1, .pkey_index = 0xffff };
		return !ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
				      IBV_QP_ACCESS_FLAGS);
	}

	if (!strcmp(state, "queried"))
		return ibv_query_qp(qp, &attr, IBV_QP_STATE, &(struct ibv_qp_init_attr){});

	if (!strcmp(state, "recovered")) {
		attr.cur_qp_state = IBV_QPS_SQE;
		attr.qp_state = IBV_QPS_RTS;
		return ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_CUR_STATE);
	}

	while (!err && qp->state < IBV_QPS_RTS && strcmp(state, names[qp->state]))
		err = qp->state == IBV_QPS_RESET ? to_init(qp) :
		      qp->state == IBV_QPS_INIT ? to_rtr(qp, peer) : to_rts(qp);
	return err;
}

static struct ibv_qp *create_xrc_target(void)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_XRC_RECV,
		.comp_mask = IBV_QP_INIT_ATTR_XRCD,
		.xrcd = ibv_open_xrcd(context, &domain),
	};

	return attr.xrcd ? ibv_create_qp_ex(context, &attr) : NULL;
}

static struct ibv_qp *create_rss(void)
{
	struct ibv_wq_init_attr queue = { .max_wr = 2, .max_sge = 1, .pd = pd, .cq = cq };
	struct ibv_wq *wq = ibv_create_wq(context, &queue);
	struct ibv_rwq_ind_table_init_attr table = { .ind_tbl = &wq };
	uint8_t key[40] = {};
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_IND_TABLE |
			     IBV_QP_INIT_ATTR_RX_HASH,
		.pd = pd,
		.rwq_ind_tbl = wq ? ibv_create_rwq_ind_table(context, &table) : NULL,
		.rx_hash_conf = { IBV_RX_HASH_FUNC_TOEPLITZ, sizeof(key), key },
	};

	return attr.rwq_ind_tbl ? ibv_create_qp_ex(context, &attr) : NULL;
}

static struct ibv_qp *create_dct(void)
{
	struct ibv_srq_init_attr queue = { .attr = { .max_wr = 2, .max_sge = 1 } };
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_DRIVER,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = pd,
		.send_cq = cq,
		.recv_cq = cq,
		.srq = ibv_create_srq(pd, &queue),
	};
	struct mlx5dv_qp_init_attr target = {
		.comp_mask = MLX5DV_QP_INIT_ATTR_MASK_DC,
		.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCT,
	};

	return attr.srq ? mlx5dv_create_qp(context, &attr, &target) : NULL;
}

static struct ibv_qp *create(const char *type)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.qp_type = !strcmp(type, "ud") ? IBV_QPT_UD :
			   !strcmp(type, "uc") ? IBV_QPT_UC :
			   !strcmp(type, "xrc-send") ? IBV_QPT_XRC_SEND :
			   !strcmp(type, "raw") ? IBV_QPT_RAW_PACKET : IBV_QPT_RC,
		.cap = { .max_send_wr = 2, .max_recv_wr = 2, .max_send_sge = 1, .max_recv_sge = 1 },
	};

	if (!strcmp(type, "rss"))
		return create_rss();
	if (!strcmp(type, "dct"))
		return create_dct();
	if (attr.qp_type == IBV_QPT_XRC_SEND) {
		attr.cap.max_recv_wr = 0;
		attr.cap.max_recv_sge = 0;
	}
	return strcmp(type, "xrc") ? ibv_create_qp(pd, &attr) : create_xrc_target();
}

/* create COUNT rc|uc|ud|raw|xrc|xrc-send|rss|dct STATE: prints their numbers. */
int create_qps(char **words)
{
	int err = 0;

	for (int left = number(words[0]); !err && left; left--) {
		struct ibv_qp *qp = num_qps < MAX_QPS ? create(words[1]) : NULL;

		if (!qp)
			return errno ?: ENOSPC;
		qps[num_qps++] = qp;
		printf(" %u", qp->qp_num);
		if (strcmp(words[2], "reset"))
			err = move(qp, words[2], qp->qp_num);
	}
	return err;
}

/* move QPN STATE: a QP that gets connected is its own peer. */
int move_qp(char **words)
{
	struct ibv_qp **qp = find_qp(words[0]);

	return qp ? move(*qp, words[1], (*qp)->qp_num) : ENOENT;
}

/* destroy QPN */
int destroy_qp(char **words)
{
	struct ibv_qp **qp = find_qp(words[0]);
	int err = qp ? ibv_destroy_qp(*qp) : ENOENT;

	if (!err)
		*qp = qps[--num_qps];
	return err;
}

/* connect QPN QPN */
int connect_qps(char **words)
{
	struct ibv_qp **a = find_qp(words[0]), **b = find_qp(words[1]);

	if (!a || !b)
		return -ENOENT;
	return move(*a, "rts", (*b)->qp_num) ?: move(*b, "rts", (*a)->qp_num);
}

/* dial QPN PEER_QPN [ADDRESS]: connect to a QP that is another job's, or nobody's. */
int dial(char **words)
{
	struct ibv_qp **qp = find_qp(words[0]);
	int err;

	peer_address = words[2];
	err = qp ? move(*qp, "rts", number(words[1])) : ENOENT;
	peer_address = NULL;
	return err;
}

static pthread_t churner;
static atomic_bool churning;
static int churn_error, churned, churn_pause_ms;

static const char *cycle_state = "rts";
static bool cycles_devx;

/* cycle-with verbs|init|devx: what is churned and timed. A port that is down allows INIT. */
int cycle_with(char **words)
{
	cycles_devx = !strcmp(words[0], "devx");
	cycle_state = strcmp(words[0], "init") ? "rts" : "init";
	return 0;
}

int cycle(void)
{
	struct ibv_qp *qp;

	if (cycles_devx)
		return devx_cycle();

	qp = create("rc");
	return qp ? move(qp, cycle_state, qp->qp_num) ?: ibv_destroy_qp(qp) : errno;
}

/* time-cycles COUNT: prints the nanoseconds to make, connect and destroy each QP. */
int time_cycles(char **words)
{
	struct timespec start, end;
	int err = 0;

	for (int left = number(words[0]); !err && left; left--) {
		clock_gettime(CLOCK_MONOTONIC, &start);
		err = cycle();
		clock_gettime(CLOCK_MONOTONIC, &end);
		printf(" %ld",
		       (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
	}
	return err;
}

static void *churn_thread(void *unused)
{
	for (; churning && !churn_error; churned++) {
		churn_error = cycle();
		usleep(churn_pause_ms * 1000);
	}
	return NULL;
}

/* churn PAUSE_MS: make, connect and destroy QPs in the background. */
int churn(char **words)
{
	churning = true;
	churn_pause_ms = number(words[0]);
	return pthread_create(&churner, NULL, churn_thread, NULL);
}

/* stop-churn: prints how many there were, and fails if any verb did. */
int stop_churn(char **words)
{
	churning = false;
	pthread_join(churner, NULL);
	printf(" %d", churned);
	return churn_error;
}

static int await(enum ibv_wc_status status)
{
	time_t deadline = time(NULL) + 20;
	struct ibv_wc wc;

	while (!ibv_poll_cq(cq, 1, &wc))
		if (time(NULL) > deadline)
			return -ETIMEDOUT;
	return wc.status == status ? 0 : EIO;
}

static int transfer_once(struct ibv_qp *from, struct ibv_qp *to, const char *kind,
			 unsigned int size)
{
	struct ibv_sge sge = { (uintptr_t)buffer->addr, size, buffer->lkey };
	struct ibv_recv_wr recv = { .sg_list = &sge, .num_sge = 1 }, *bad_recv;
	struct ibv_send_wr send = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { sge.addr, buffer->rkey },
	}, *bad_send;
	enum ibv_wc_status status = IBV_WC_SUCCESS;

	if (!strcmp(kind, "send"))
		return ibv_post_recv(to, &recv, &bad_recv) ?:
		       ibv_post_send(from, &send, &bad_send) ?: await(status) ?: await(status);

	if (!strcmp(kind, "write")) {
		send.opcode = IBV_WR_RDMA_WRITE;
	} else if (!strcmp(kind, "read")) {
		send.opcode = IBV_WR_RDMA_READ;
	} else if (!strcmp(kind, "atomic")) {
		send.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
		send.wr.atomic.rkey = buffer->rkey;
	} else if (!strcmp(kind, "forbidden")) {
		send.opcode = IBV_WR_RDMA_WRITE;
		send.wr.rdma.rkey = ~buffer->rkey;
		status = IBV_WC_REM_ACCESS_ERR;
	} else if (!strcmp(kind, "unanswered")) {
		send.opcode = IBV_WR_RDMA_WRITE;
		status = IBV_WC_RETRY_EXC_ERR;
	} else if (!strcmp(kind, "unexpected")) {
		status = IBV_WC_RNR_RETRY_EXC_ERR;
	} else {
		return -EINVAL;
	}
	return ibv_post_send(from, &send, &bad_send) ?: await(status);
}

int write_to(const char *qpn, uint64_t address, uint32_t rkey)
{
	struct ibv_sge sge = { (uintptr_t)buffer->addr, 8, buffer->lkey };
	struct ibv_send_wr send = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { address, rkey },
	}, *bad;
	struct ibv_qp **qp = find_qp(qpn);

	return qp ? ibv_post_send(*qp, &send, &bad) ?: await(IBV_WC_SUCCESS) : -ENOENT;
}

/* transfer QPN QPN send|write|read|atomic|forbidden|unanswered|unexpected COUNT SIZE */
int transfer(char **words)
{
	struct ibv_qp **from = find_qp(words[0]), **to = find_qp(words[1]);
	int err = from && to ? 0 : ENOENT;

	for (int left = number(words[3]); !err && left; left--)
		err = transfer_once(*from, *to, words[2], number(words[4]));
	return err;
}

/* Soft-RoCE posts the completion first, and would undo a reset that came in between. */
static int await_error(struct ibv_qp *qp)
{
	struct ibv_qp_init_attr init_attr;
	struct ibv_qp_attr attr;
	int err;

	do {
		err = ibv_query_qp(qp, &attr, IBV_QP_STATE, &init_attr);
	} while (!err && attr.qp_state != IBV_QPS_ERR);
	return err;
}

/* fail-often QPN COUNT: connect it to itself, send what it does not expect, and reset it. */
int fail_often(char **words)
{
	struct ibv_qp **qp = find_qp(words[0]);
	int err = qp ? 0 : ENOENT;

	for (int left = number(words[1]); !err && left; left--)
		err = move(*qp, "rts", (*qp)->qp_num) ?: transfer_once(*qp, *qp, "unexpected", 8) ?:
		      await_error(*qp) ?: move(*qp, "reset", 0);
	return err;
}
