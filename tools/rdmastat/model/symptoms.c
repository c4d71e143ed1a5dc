// SPDX-License-Identifier: GPL-2.0
/* Which counters are signs of what. */
#include "model/causes.h"
#include "model/symptoms.h"

#define NAMES(...)	((const char * const []){ __VA_ARGS__, NULL })

static const char * const * const signs[NUM_SYMPTOMS] = {
	/* These only follow others, or are the recovery. */
	[SYMPTOM_NONE] =
		NAMES("req_cqe_error", "resp_cqe_error", "req_cqe_flush_error",
		      "resp_cqe_flush_error", "total_fatal_error", "duplicate_request",
		      "dup_rx_requests", "responder_dup_request", "completer_retry_err",
		      "rate_inc_events", "num_qps_recovered", "qp_recovered_events",
		      "VL15_dropped", "roce_slow_restart", "roce_slow_restart_cnps",
		      "roce_slow_restart_trans", "cc_rx_ce_pkts", "cc_rx_cnp_pkts",
		      "cc_tx_cnp_pkts"),
	[SYMPTOM_DAMAGE] =
		NAMES("symbol_error", "port_rcv_errors", "local_link_integrity_errors",
		      "rx_crc_errors_phy", "fec_uncorrectable_blocks"),
	[SYMPTOM_FLAP] = NAMES("link_downed", "link_error_recovery", "link_down_events_phy"),
	[SYMPTOM_PAUSED] = NAMES("rx_pause_duration"),
	[SYMPTOM_PAUSING] = NAMES("tx_pause_duration"),
	[SYMPTOM_PAUSED_FRAMES] = NAMES("rx_pause_frames"),
	[SYMPTOM_PAUSING_FRAMES] = NAMES("tx_pause_frames"),
	[SYMPTOM_MARKED] = NAMES("rp_cnp_ignored"),
	[SYMPTOM_WAITING] = NAMES("port_xmit_wait"),
	[SYMPTOM_DISCARD] = NAMES("port_xmit_discards", "rx_discards_phy", "tx_discards_phy"),
	[SYMPTOM_LOSS] =
		NAMES("packet_seq_err", "out_of_sequence", "implied_nak_seq_err",
		      "roce_adp_retrans", "requester_oos_nak", "responder_oos",
		      "requester_implicit_nak", "requester_readresp_psn_mismatch",
		      "out_of_seq_request", "rcvd_seq_err", "sent_naks", "rcvd_naks",
		      "port_rcv_remote_physical_errors"),
	[SYMPTOM_TIMEOUT] =
		NAMES("local_ack_timeout_err", "roce_adp_retrans_to", "requester_timeout"),
	[SYMPTOM_NO_RECEIVE] = NAMES("out_of_buffer", "responder_rnr_nak", "send_rnr_err"),
	[SYMPTOM_NOT_READY] = NAMES("rnr_nak_retry_err", "requester_rnr_nak", "rcvd_rnr_err"),
	[SYMPTOM_GAVE_UP] =
		NAMES("req_transport_retries_exceeded", "requester_retries_exceeded",
		      "retry_exceeded_err"),
	[SYMPTOM_NEVER_READY] =
		NAMES("req_rnr_retries_exceeded", "requester_rnr_nak_retries_exceeded",
		      "retry_rnr_exceeded_err"),
	[SYMPTOM_WRONG_KEY] =
		NAMES("req_remote_access_errors", "resp_remote_access_errors",
		      "req_local_protection", "resp_local_protection", "nak_access_error",
		      "requestor_local_prot_error", "responder_rem_access_error"),
};

enum symptom symptom_named(const char *name)
{
	for (enum symptom symptom = 0; symptom < NUM_SYMPTOMS; symptom++)
		for (const char * const *sign = signs[symptom]; sign && *sign; sign++)
			if (!strcmp(*sign, name))
				return symptom;
	return SYMPTOM_OTHER;
}

/* Other vendors' counters go by their kind. */
enum symptom symptom_of(const struct counter *counter)
{
	enum symptom symptom;

	if (!counter_is(counter, KIND_ERROR) && !counter_is(counter, KIND_CONGESTION))
		return SYMPTOM_NONE;

	symptom = symptom_named(counter->name);
	if (symptom != SYMPTOM_OTHER || counter_is(counter, KIND_ERROR))
		return symptom;
	return counter->info->unit == UNIT_PACKETS ? SYMPTOM_MARKED : SYMPTOM_NONE;
}

/* For a device that gives no cause: the one symptom that the QP's set had meanwhile, if any. */
static enum symptom symptom_in_set(const struct connection *connection)
{
	char *copy = need(strdup(connection->rose ?: "")), *rest = copy;
	enum symptom found = SYMPTOM_NONE;

	for (const char *name; (name = strsep(&rest, ","));) {
		enum symptom symptom = symptom_named(name);

		if (symptom != SYMPTOM_NONE)
			found = found == SYMPTOM_NONE || found == symptom ? symptom : SYMPTOM_OTHER;
	}
	free(copy);
	return found;
}

enum symptom symptom_of_failure(const struct connection *connection)
{
	switch (connection->cause) {
	case RDMASTAT_CAUSE_UNKNOWN:
		return symptom_in_set(connection);
	case RETRY_EXC_ERR:
		return SYMPTOM_GAVE_UP;
	case RNR_ERR:
		return SYMPTOM_NEVER_READY;
	case LOC_PROT_ERR:
	case LOC_ACCESS_ERR:
	case REM_ACCESS_ERR:
	case RDMASTAT_CAUSE_QP_ACCESS_ERR:
		return SYMPTOM_WRONG_KEY;
	default:
		return SYMPTOM_OTHER;
	}
}
