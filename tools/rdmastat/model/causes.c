// SPDX-License-Identifier: GPL-2.0
/* The words for the types and states of QPs, and for why they fail. */
#include "model/causes.h"

#define QPT_DRIVER	0xff

#define CAUSE(name, group, words, meaning, check) \
	{ { name, group, DRIVER_ANY, false, KIND_ERROR, UNIT_EVENTS, ROLE_NONE, meaning, check }, \
	  words }
#define STATUS(number, name, words, meaning, check)				\
	[number] = CAUSE("IBV_WC_" #name, "completion status " #number ", " words, words,	\
			 meaning, check)
#define EVENT(name, words, meaning, check) \
	[RDMASTAT_CAUSE_##name] = CAUSE("IBV_EVENT_" #name, "event, " words, words, meaning, check)

#define DATAGRAMS	"It belongs to the reliable datagram transport, which no current adapter has."
#define REPORT		"Report it to the makers of the driver."

static const struct cause causes[RDMASTAT_NUM_CAUSES] = {
	[RDMASTAT_CAUSE_UNKNOWN] = CAUSE("unknown", NULL, "the device does not say why", NULL,
					 "See the job's own log, and \"rdmastat owner\"."),
	STATUS(1, LOC_LEN_ERR, "local length error",
	       "A message was longer than the port allows, or than the receive buffer that was posted for it.",
	       "Compare the sizes that the two ends send and receive."),
	STATUS(2, LOC_QP_OP_ERR, "local QP operation error",
	       "The adapter found a work request that is malformed, or not allowed on this QP.",
	       "Check the opcode, flags and number of segments that the application posts."),
	STATUS(3, LOC_EEC_OP_ERR, "local EE context operation error", DATAGRAMS, REPORT),
	STATUS(4, LOC_PROT_ERR, "local protection error",
	       "A buffer is outside its memory region, or has the wrong lkey or rights.",
	       "Check that it is still registered, and for a GPU peer memory, ACS and the IOMMU."),
	STATUS(5, WR_FLUSH_ERR, "Work Request Flushed Error",
	       "The QP was in error already, so the request was thrown away. This is an effect and not a cause.",
	       "Find the first error: see \"rdmastat failures\". An orderly teardown flushes too."),
	STATUS(6, MW_BIND_ERR, "memory management operation error",
	       "A memory window could not be bound, or a region not registered or invalidated.",
	       "Check the rights and the range of the region behind it."),
	STATUS(7, BAD_RESP_ERR, "bad response error",
	       "The peer answered with an opcode or a length that does not fit the request.",
	       "Check that both ends have the same MTU, and that no other QP has this peer."),
	STATUS(8, LOC_ACCESS_ERR, "local access error",
	       "The peer's write with immediate data met a region that does not allow it.",
	       "Check the rkey that this end gave to the peer, and the rights of its region."),
	STATUS(9, REM_INV_REQ_ERR, "remote invalid request error",
	       "The peer refused the request: the operation is not enabled, the message is too long, or there were too many reads at once.",
	       "Check the peer's QP access flags, receive sizes, MTU and max_dest_rd_atomic."),
	STATUS(10, REM_ACCESS_ERR, "remote access error",
	       "The peer refused the rkey, the address or the rights of a read, write or atomic.",
	       "Check that the peer has not deregistered the region, or begun to exit."),
	STATUS(11, REM_OP_ERR, "remote operation error",
	       "The peer could not complete the request because of an error of its own.",
	       "Run \"rdmastat failures\" on the peer."),
	STATUS(12, RETRY_EXC_ERR, "transport retry counter exceeded",
	       "The peer did not acknowledge a request, after all retries.",
	       "Check that the peer's process is alive, then the addresses, then the links."),
	STATUS(13, RNR_RETRY_EXC_ERR, "RNR retry counter exceeded",
	       "The peer kept answering that it had no receive posted.",
	       "Check why the peer's application posts too few receives, or raise rnr_retry."),
	STATUS(14, LOC_RDD_VIOL_ERR, "local RDD violation error", DATAGRAMS, REPORT),
	STATUS(15, REM_INV_RD_REQ_ERR, "remote invalid RD request", DATAGRAMS, REPORT),
	STATUS(16, REM_ABORT_ERR, "aborted error",
	       "The sender gave up a message that was half received.",
	       "Run \"rdmastat failures\" on the peer."),
	STATUS(17, INV_EECN_ERR, "invalid EE context number", DATAGRAMS, REPORT),
	STATUS(18, INV_EEC_STATE_ERR, "invalid EE context state", DATAGRAMS, REPORT),
	STATUS(19, FATAL_ERR, "fatal error",
	       "The adapter has failed.",
	       "Read the kernel log, and \"devlink health\"."),
	STATUS(20, RESP_TIMEOUT_ERR, "response timeout error",
	       "A management request got no response.",
	       "Check the subnet manager and the path to the peer."),
	STATUS(21, GENERAL_ERR, "general error",
	       "The driver has no other status for the error.",
	       "Look up the vendor error, and read the kernel log."),
	STATUS(22, TM_ERR, "TM error",
	       "An operation on a list of tags has failed.",
	       "Check the tag matching of the MPI library."),
	STATUS(23, TM_RNDV_INCOMPLETE, "TM software rendezvous",
	       "The adapter has left a rendezvous to software.",
	       "The MPI library should complete it."),
	EVENT(QP_FATAL, "local work queue catastrophic error",
	      "The QP met an error that it could not report in a completion.",
	      "Check for a CQ that has overflowed, and read the kernel log."),
	EVENT(QP_REQ_ERR, "invalid request local work queue error",
	      "The peer sent a request that this QP does not allow, or that is too long.",
	      "Check this end's QP access flags, receive sizes and MTU against the peer's."),
	EVENT(QP_ACCESS_ERR, "local access violation work queue error",
	      "The peer used a wrong rkey, address or right on this QP.",
	      "Check that this end has not deregistered a region that the peer still uses."),
};

/* That of RDMASTAT_CAUSE_UNKNOWN, for a number that we do not know. */
const struct cause *cause_of(uint32_t number)
{
	return number < ARRAY_SIZE(causes) && causes[number].words ? &causes[number] : causes;
}

/* What to check. */
const char *cause_advice(const struct connection *failure)
{
	if (failure->link_away)
		return "Check this node's own link first, and the switch's log of that port.";
	if (failure->cause == RETRY_EXC_ERR && failure->acked == RDMASTAT_ACKED_NEVER)
		return "It never worked, so check the addressing: GID index, routes, MTU, P_Key.";
	if (failure->cause == RETRY_EXC_ERR && failure->acked == RDMASTAT_ACKED_SOME)
		return "It had worked, so check that the peer is alive, and then the fabric.";
	return cause_of(failure->cause)->info.check;
}

/* NULL if that is not known. */
const char *acked_name(uint32_t acked)
{
	if (acked == RDMASTAT_ACKED_NEVER)
		return "never";
	return acked == RDMASTAT_ACKED_SOME ? "yes" : NULL;
}

/* These two are as in "rdma res show qp". */
const char *qp_type_name(uint32_t type)
{
	static const char * const names[] = {
		"SMI", "GSI", "RC", "UC", "UD", "RAW_IPV6", "RAW_ETHERTYPE", "UNKNOWN",
		"RAW_PACKET", "XRC_INI", "XRC_TGT",
	};

	if (type == QPT_DRIVER)
		return "DRIVER";
	return type < ARRAY_SIZE(names) ? names[type] : "UNKNOWN";
}

const char *qp_state_name(uint32_t state)
{
	static const char * const names[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };

	return state < ARRAY_SIZE(names) ? names[state] : "UNKNOWN";
}
