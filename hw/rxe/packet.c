// SPDX-License-Identifier: GPL-2.0
/* What a RoCE v2 packet's headers tell. */
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>
#include <rdma/ib_pack.h>

#include "rxe.h"

#define BTH_SIZE		12
#define BTH_PSN			8
#define OPCODE_TRANSPORT	GENMASK(7, 5)
#define OPCODE_OPERATION	GENMASK(4, 0)

/* What we remember of a QP's requests, as rxe's completer does. */
#define SEQUENCE_PSN		GENMASK(23, 0)
#define SEQUENCE_STARTED	BIT(24)
#define SEQUENCE_NOT_READY	BIT(25)
#define SEQUENCE_RETRYING	BIT(26)
#define SEQUENCE_ACKED		BIT(27)

#define SYNDROME_KIND		GENMASK(6, 5)
#define SYNDROME_RNR_NAK	0x20
#define SYNDROME_NAK		0x60
#define SYNDROME_INVALID	0x61
#define SYNDROME_ACCESS		0x62

/* A message counts at its last packet. Returns a counter, or -1 for none. */
static int classify(u8 opcode, u8 syndrome)
{
	switch (opcode & OPCODE_OPERATION) {
	case IB_OPCODE_SEND_LAST:
	case IB_OPCODE_SEND_LAST_WITH_IMMEDIATE:
	case IB_OPCODE_SEND_LAST_WITH_INVALIDATE:
	case IB_OPCODE_SEND_ONLY:
	case IB_OPCODE_SEND_ONLY_WITH_IMMEDIATE:
	case IB_OPCODE_SEND_ONLY_WITH_INVALIDATE:
		return RXE_STAT_SENDS;
	case IB_OPCODE_RDMA_WRITE_LAST:
	case IB_OPCODE_RDMA_WRITE_LAST_WITH_IMMEDIATE:
	case IB_OPCODE_RDMA_WRITE_ONLY:
	case IB_OPCODE_RDMA_WRITE_ONLY_WITH_IMMEDIATE:
		return RXE_STAT_WRITES;
	case IB_OPCODE_RDMA_READ_REQUEST:
		return RXE_STAT_READS;
	case IB_OPCODE_COMPARE_SWAP:
	case IB_OPCODE_FETCH_ADD:
		return RXE_STAT_ATOMICS;
	case IB_OPCODE_ACKNOWLEDGE:
		if ((syndrome & SYNDROME_KIND) == SYNDROME_RNR_NAK)
			return RXE_STAT_RNR_NAKS;
		return (syndrome & SYNDROME_KIND) == SYNDROME_NAK ? RXE_STAT_NAKS : -1;
	default:
		return -1;
	}
}

static bool is_response(u8 opcode)
{
	return opcode >= IB_OPCODE_RC_RDMA_READ_RESPONSE_FIRST &&
	       opcode <= IB_OPCODE_RC_ATOMIC_ACKNOWLEDGE;
}

static bool is_reliable_request(u8 opcode)
{
	return (opcode & OPCODE_TRANSPORT) == IB_OPCODE_RC && !is_response(opcode);
}

/* A requester that goes back is retrying. As in the port, that is not counted after an RNR NAK. */
static bool on_request(u32 *state, const u8 *bth)
{
	u32 psn = bth[BTH_PSN + 1] << 16 | bth[BTH_PSN + 2] << 8 | bth[BTH_PSN + 3];
	bool goes_back = (*state & SEQUENCE_STARTED) && sign_extend32(psn - *state, 23) <= 0;
	bool retry = goes_back && !(*state & SEQUENCE_NOT_READY);

	*state = (*state & ~SEQUENCE_PSN) | psn | SEQUENCE_STARTED;
	if (goes_back)
		*state &= ~SEQUENCE_NOT_READY;
	if (retry)
		*state |= SEQUENCE_RETRYING;
	return retry;
}

/* The packets behind one that met an RNR NAK get a NAK, and the port counts that once. */
static bool on_response(u32 *state, const u8 *bth)
{
	u8 syndrome = bth[BTH_SIZE];

	if (bth[0] != IB_OPCODE_RC_ACKNOWLEDGE) {
		*state |= SEQUENCE_ACKED;
	} else if (!(syndrome & SYNDROME_KIND)) {
		*state = (*state & ~SEQUENCE_RETRYING) | SEQUENCE_ACKED;
	} else if ((syndrome & SYNDROME_KIND) == SYNDROME_RNR_NAK) {
		*state |= SEQUENCE_NOT_READY;
	} else if (syndrome == SYNDROME_NAK && (*state & SEQUENCE_NOT_READY) &&
		   !(*state & SEQUENCE_RETRYING)) {
		*state |= SEQUENCE_RETRYING;
		return true;
	}
	return false;
}

/* A QP sends on one CPU while it receives on another. */
static bool is_retry(u32 *sequence, const u8 *bth, enum rxe_stat_direction direction)
{
	u32 old, new;
	bool retry;

	if (direction == RXE_STAT_SENT ? !is_reliable_request(bth[0]) : !is_response(bth[0]))
		return false;

	do {
		old = READ_ONCE(*sequence);
		new = old;
		retry = direction == RXE_STAT_SENT ? on_request(&new, bth) : on_response(&new, bth);
	} while (new != old && cmpxchg(sequence, old, new) != old);
	return retry;
}

u8 rxe_stat_acked(u32 sequence)
{
	if (sequence & SEQUENCE_ACKED)
		return RDMASTAT_ACKED_SOME;
	return sequence & SEQUENCE_STARTED ? RDMASTAT_ACKED_NEVER : RDMASTAT_ACKED_UNKNOWN;
}

/* Where hardware raises an event, rxe's responder tells only its peer. */
static u8 cause_of_nak(u8 syndrome)
{
	if (syndrome == SYNDROME_INVALID)
		return RDMASTAT_CAUSE_QP_REQ_ERR;
	return syndrome == SYNDROME_ACCESS ? RDMASTAT_CAUSE_QP_ACCESS_ERR : RDMASTAT_CAUSE_UNKNOWN;
}

static int ip_and_udp_size(const struct sk_buff *skb)
{
	return sizeof(struct udphdr) + (skb->protocol == htons(ETH_P_IP) ?
					sizeof(struct iphdr) : sizeof(struct ipv6hdr));
}

/*
 * The skb starts at the IP header going out, and at the BTH coming in. Bytes are
 * those of the IP packet both ways, as in the port's counters on 7.x. Returns a
 * cause if the packet shows that its QP has failed.
 */
u8 rxe_stat_count_packet(struct rxe_stat_set *set, u32 *sequence, const struct sk_buff *skb,
			 enum rxe_stat_direction direction)
{
	unsigned int bth = direction == RXE_STAT_SENT ? ip_and_udp_size(skb) : 0;
	unsigned int bytes = skb->len - (bth ? 0 : skb_network_offset(skb));
	int counter;

	this_cpu_inc(set->counts->value[RXE_STAT_PKTS + direction]);
	this_cpu_add(set->counts->value[RXE_STAT_BYTES + direction], bytes);

	/* rxe's packets are linear, and at least a checksum follows the BTH. */
	if (skb_headlen(skb) <= bth + BTH_SIZE)
		return RDMASTAT_CAUSE_UNKNOWN;

	counter = classify(skb->data[bth], skb->data[bth + BTH_SIZE]);
	if (counter >= 0)
		this_cpu_inc(set->counts->value[counter + direction]);
	if (is_retry(sequence, skb->data + bth, direction))
		this_cpu_inc(set->counts->value[RXE_STAT_RETRIES]);
	if (counter == RXE_STAT_NAKS && direction == RXE_STAT_SENT)
		return cause_of_nak(skb->data[bth + BTH_SIZE]);
	return RDMASTAT_CAUSE_UNKNOWN;
}
