// SPDX-License-Identifier: GPL-2.0
/* QPs and DCTs through DEVX, in the steps that NVSHMEM, NCCL's GDAKI and UCX take. */
#include <arpa/inet.h>
#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"

#define MAX_OBJECTS	16384
#define LONG_COMMAND	0x110
#define DCT_COMMAND	0x80
#define SHORT_COMMAND	0x10
#define FIRST_PSN	500

enum {
	CREATE_QP = 0x500, RST2INIT_QP = 0x502, INIT2RTR_QP, RTR2RTS_QP, RTS2RTS_QP,
	TO_ERR_QP = 0x507, TO_RST_QP = 0x50a, QUERY_QP, CREATE_DCT = 0x710,
	ALLOC_Q_COUNTER = 0x771,
};

/* The first bit and the width. */
struct field {
	unsigned int at, bits;
};

static const struct field OPCODE = { 0, 16 }, NUMBER = { 0x48, 24 }, OPTIONS = { 0x80, 32 },
	SERVICE = { 0xc8, 8 }, PD = { 0xe8, 24 }, SET = { 0x120, 8 }, UAR = { 0x128, 24 },
	PEER_QPN = { 0x168, 24 }, PEER_LID = { 0x1b0, 16 }, PEER_GID = { 0x200, 128 },
	PORT = { 0x2a8, 8 }, SEND_PSN = { 0x488, 24 }, SEND_CQ = { 0x4a8, 24 },
	QUEUE_UMEM = { 0x840, 32 }, DCT_CQ = { 0xc8, 24 }, DCT_SET = { 0xe0, 8 },
	DCT_PD = { 0x148, 24 }, DCT_PORT = { 0x1c8, 8 };

/* One of DEVX, or else of verbs. */
struct object {
	struct mlx5dv_devx_obj *devx;
	struct ibv_qp *verbs;
	unsigned int number;
};

static struct object objects[MAX_OBJECTS];
static int num_objects;

static void put(uint8_t *command, struct field field, uint32_t value)
{
	for (int i = field.bits / 8; i--; value >>= 8)
		command[field.at / 8 + i] = value;
}

static uint32_t get(const uint8_t *reply, struct field field)
{
	uint32_t value = 0;

	for (int i = 0; i < field.bits / 8; i++)
		value = value << 8 | reply[field.at / 8 + i];
	return value;
}

static struct {
	uint32_t pd, cq, uar, umem;
} shared;

/* What every QP names. */
static int prepare(void)
{
	static char queue[4096] __aligned(4096);
	struct mlx5dv_pd pd_out = {};
	struct mlx5dv_cq cq_out = {};
	struct mlx5dv_obj query = { .pd = { pd, &pd_out }, .cq = { cq, &cq_out } };
	struct mlx5dv_devx_umem *umem;
	struct mlx5dv_devx_uar *uar;

	if (shared.umem)
		return 0;

	uar = mlx5dv_devx_alloc_uar(context, MLX5DV_UAR_ALLOC_TYPE_NC);
	umem = mlx5dv_devx_umem_reg(context, queue, sizeof(queue), IBV_ACCESS_LOCAL_WRITE);
	if (!uar || !umem || mlx5dv_init_obj(&query, MLX5DV_OBJ_PD | MLX5DV_OBJ_CQ))
		return errno;

	shared.pd = pd_out.pdn;
	shared.cq = cq_out.cqn;
	shared.uar = uar->page_id;
	shared.umem = umem->umem_id;
	return 0;
}

static int make(struct object *object, const uint8_t *in, size_t size)
{
	uint8_t out[SHORT_COMMAND] = {};

	*object = (struct object){ mlx5dv_devx_obj_create(context, in, size, out, sizeof(out)) };
	object->number = get(out, NUMBER);
	return object->devx ? 0 : errno;
}

static int make_qp(struct object *qp, bool dci)
{
	uint8_t in[LONG_COMMAND] = {};

	put(in, OPCODE, CREATE_QP);
	put(in, SERVICE, dci ? 5 : 0);
	put(in, PD, shared.pd);
	put(in, UAR, shared.uar);
	put(in, SEND_CQ, shared.cq);
	put(in, QUEUE_UMEM, shared.umem);
	return make(qp, in, sizeof(in));
}

static void write_dct(uint8_t *in, unsigned int set)
{
	put(in, OPCODE, CREATE_DCT);
	put(in, DCT_PD, shared.pd);
	put(in, DCT_CQ, shared.cq);
	put(in, DCT_PORT, 1);
	put(in, DCT_SET, set);
}

static int send_modify(const struct object *qp, const uint8_t *in, size_t size)
{
	uint8_t out[SHORT_COMMAND];

	if (qp->verbs)
		return mlx5dv_devx_qp_modify(qp->verbs, in, size, out, sizeof(out));
	return mlx5dv_devx_obj_modify(qp->devx, in, size, out, sizeof(out));
}

/* The peer is QP 77 at @address: a LID, or a GID. */
static int modify(const struct object *qp, unsigned int opcode, unsigned int set,
		  const char *address)
{
	uint8_t in[LONG_COMMAND] = {};

	put(in, OPCODE, opcode);
	put(in, NUMBER, qp->number);
	put(in, PORT, 1);
	put(in, SET, set);
	put(in, OPTIONS, opcode == RTS2RTS_QP ? 1 << 25 : 0);
	put(in, PEER_QPN, 77);
	put(in, SEND_PSN, FIRST_PSN);
	if (!address || !inet_pton(AF_INET6, address, in + PEER_GID.at / 8))
		put(in, PEER_LID, number(address) ?: 1);
	return send_modify(qp, in, opcode >= TO_ERR_QP ? SHORT_COMMAND : sizeof(in));
}

static int bring_up(const struct object *qp, unsigned int set, const char *address)
{
	return modify(qp, RST2INIT_QP, set, NULL) ?: modify(qp, INIT2RTR_QP, 0, address) ?:
	       modify(qp, RTR2RTS_QP, 0, NULL);
}

static struct object *find_object(const char *qpn)
{
	static struct object of_verbs;
	struct ibv_qp **qp = find_qp(qpn);

	for (int i = 0; i < num_objects; i++)
		if (objects[i].number == number(qpn))
			return &objects[i];
	if (!qp)
		return NULL;

	of_verbs = (struct object){ .verbs = *qp, .number = (*qp)->qp_num };
	return &of_verbs;
}

/* devx-create rc|dci|dct SET [ADDRESS]: prints the number of one that is ready for traffic. */
int devx_create(char **words)
{
	struct object *object = &objects[num_objects];
	uint8_t in[DCT_COMMAND] = {};
	int err = num_objects < MAX_OBJECTS ? prepare() : ENOSPC;

	if (err)
		return err;

	if (!strcmp(words[0], "dct")) {
		write_dct(in, number(words[1]));
		err = make(object, in, sizeof(in));
	} else {
		err = make_qp(object, !strcmp(words[0], "dci")) ?:
		      bring_up(object, number(words[1]), words[2]);
	}
	num_objects += !!object->devx;
	printf(" %u", object->number);
	return err;
}

/* devx-move QPN up|rts|set|err|reset [SET]: up is from RESET, and rts from INIT. */
int devx_move(char **words)
{
	const struct object *qp = find_object(words[0]);
	unsigned int set = number(words[2]);

	if (!qp)
		return -ENOENT;
	if (!strcmp(words[1], "up"))
		return bring_up(qp, set, NULL);
	if (!strcmp(words[1], "rts"))
		return modify(qp, INIT2RTR_QP, 0, NULL) ?: modify(qp, RTR2RTS_QP, 0, NULL);
	if (!strcmp(words[1], "set"))
		return modify(qp, RTS2RTS_QP, set, NULL);
	return modify(qp, strcmp(words[1], "err") ? TO_RST_QP : TO_ERR_QP, 0, NULL);
}

/* devx-destroy QPN */
int devx_destroy(char **words)
{
	struct object *object = find_object(words[0]);
	int err = object && object->devx ? mlx5dv_devx_obj_destroy(object->devx) : ENOENT;

	if (!err)
		*object = objects[--num_objects];
	return err;
}

/* devx-set-of QPN: prints the set that firmware has for a QP of verbs. */
int devx_set_of(char **words)
{
	uint8_t in[SHORT_COMMAND] = {}, out[LONG_COMMAND] = {};
	struct ibv_qp **qp = find_qp(words[0]);
	int err;

	if (!qp)
		return -ENOENT;

	put(in, OPCODE, QUERY_QP);
	put(in, NUMBER, (*qp)->qp_num);
	err = mlx5dv_devx_qp_query(*qp, in, sizeof(in), out, sizeof(out));
	printf(" %u", get(out, SET));
	return err;
}

/* devx-alloc-set: prints the id of a set of the job's own. */
int devx_alloc_set(char **words)
{
	uint8_t in[SHORT_COMMAND] = {};
	struct object set;
	int err;

	put(in, OPCODE, ALLOC_Q_COUNTER);
	err = make(&set, in, sizeof(in));
	printf(" %u", set.number);
	return err;
}

int devx_cycle(void)
{
	struct object qp;

	return prepare() ?: make_qp(&qp, false) ?: bring_up(&qp, 0, NULL) ?:
	       mlx5dv_devx_obj_destroy(qp.devx);
}

static int fuzz_create(uint8_t *in, size_t size)
{
	struct object object;

	/* The driver itself writes past the end of a short CREATE_QP. */
	put(in, OPCODE, size >= LONG_COMMAND && rand() % 2 ? CREATE_QP : CREATE_DCT);
	return make(&object, in, size) ?: mlx5dv_devx_obj_destroy(object.devx);
}

static int fuzz_once(const struct object *targets, int num_targets)
{
	static const uint16_t opcodes[] = {
		RST2INIT_QP, RST2INIT_QP, INIT2RTR_QP, RTR2RTS_QP, RTS2RTS_QP, RTS2RTS_QP + 1,
		TO_ERR_QP, TO_RST_QP, QUERY_QP, 0xffff,
	};
	const struct object *target = &targets[rand() % num_targets];
	uint8_t in[2 * LONG_COMMAND] = {};
	size_t size = rand() % 2 ? LONG_COMMAND : 1 + rand() % sizeof(in);

	for (int left = rand() % 64; left; left--)
		in[rand() % 16 ? 16 + rand() % (LONG_COMMAND - 16) : 2 + rand() % 14] = rand();
	/* Which other ids exist depends on whether rdmastat is loaded. */
	put(in, SET, 0);
	put(in, DCT_SET, 0);
	if (!(rand() % 8))
		return fuzz_create(in, size);

	put(in, OPCODE, opcodes[rand() % (sizeof(opcodes) / sizeof(*opcodes))]);
	put(in, NUMBER, targets[rand() % 8 ? target - targets : rand() % num_targets].number);
	return send_modify(target, in, size);
}

/* devx-fuzz SEED COUNT QPN...: prints the errno of each mutated command to those. */
int devx_fuzz(char **words)
{
	struct object targets[8];
	int num_targets = 0;

	for (char **qpn = words + 2; *qpn && find_object(*qpn); qpn++)
		targets[num_targets++] = *find_object(*qpn);
	if (!num_targets)
		return -ENOENT;

	srand(number(words[0]));
	for (int left = number(words[1]); left; left--)
		printf(" %d", fuzz_once(targets, num_targets));
	return 0;
}
