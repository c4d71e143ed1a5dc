// SPDX-License-Identifier: GPL-2.0
/* How providers find a QP and its set, from any context. */
#include "../ib/restrack.h"
#include "qp.h"

/**
 * rdmastat_qp_set_state() - find the software set that counts a QP
 * @qp: The QP. It is only compared, so any pointer is safe.
 *
 * Context: Any, under rcu_read_lock() for as long as the result is used.
 * Takes constant time and no lock.
 * Return: What the provider's ``create`` returned for the set, or NULL. While
 * its port has any set, a QP that is bound to none has the default one.
 */
void *rdmastat_qp_set_state(const struct ib_qp *qp)
{
	u32 *scratch;

	return rdmastat_qp_state(qp, &scratch);
}
EXPORT_SYMBOL_GPL(rdmastat_qp_set_state);

/**
 * rdmastat_qp_state() - find a QP's software set, and a word of its own
 * @qp: The QP. It is only compared, so any pointer is safe.
 * @scratch: If there is a set, this is pointed to a word for the provider's use.
 *	That is 0 in a new QP, and again after each move to RESET and
 *	each time that the port had no set.
 *
 * Context: As for rdmastat_qp_set_state().
 * Return: The same.
 */
void *rdmastat_qp_state(const struct ib_qp *qp, u32 **scratch)
{
	struct rdmastat_qp *record = rdmastat_qp_find(qp);
	struct rdmastat_default_set *default_set;
	struct rdmastat_set *set;
	u8 generation;

	if (!record)
		return NULL;

	/* Between two default sets, the provider may have seen nothing. */
	default_set = &record->qps->sets->ports[READ_ONCE(record->port)].default_set;
	generation = READ_ONCE(default_set->generation);
	if (unlikely(READ_ONCE(record->generation) != generation)) {
		WRITE_ONCE(record->generation, generation);
		WRITE_ONCE(record->scratch, 0);
	}

	*scratch = &record->scratch;
	set = rcu_dereference(record->counting_set);
	return set ? set->state : rcu_dereference(default_set->state);
}
EXPORT_SYMBOL_GPL(rdmastat_qp_state);

/**
 * rdmastat_qp_by_number() - find a QP for the calls that only compare it
 * @ibdev: A device that is registered.
 * @qpn: The number, as in a user's completion.
 *
 * Context: Any.
 * Return: A pointer that must not be followed, or NULL.
 */
const struct ib_qp *rdmastat_qp_by_number(const struct ib_device *ibdev, u32 qpn)
{
	return rdmastat_restrack_peek_qp(ibdev, qpn) ?: rdmastat_qp_direct_key(ibdev, qpn);
}
EXPORT_SYMBOL_GPL(rdmastat_qp_by_number);

/**
 * rdmastat_qpn_set_state() - find the software set that counts a QP, by its number
 * @ibdev: A device that is registered.
 * @qpn: The number, as in a user's completion.
 *
 * Context: As for rdmastat_qp_set_state(), while the provider has a set.
 * Return: The same.
 */
void *rdmastat_qpn_set_state(const struct ib_device *ibdev, u32 qpn)
{
	return rdmastat_qp_set_state(rdmastat_restrack_peek_qp(ibdev, qpn));
}
EXPORT_SYMBOL_GPL(rdmastat_qpn_set_state);
