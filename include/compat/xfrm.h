/* SPDX-License-Identifier: GPL-2.0 */
/* Differences in IPsec offload: a kernel may have none, or none for policies. */
#ifndef _RDMASTAT_COMPAT_XFRM_H
#define _RDMASTAT_COMPAT_XFRM_H

#include <compat/config.h>
#include <net/xfrm.h>

static inline int compat_stop_at_state(struct xfrm_state *state, int count, void *data)
{
	return state->xso.dev ? -EEXIST : 0;
}

static inline int compat_stop_at_policy(struct xfrm_policy *policy, int dir, int count, void *data)
{
#ifdef HAVE_XFRM_POLICY_OFFLOAD
	return policy->xdo.dev ? -EEXIST : 0;
#else
	return -ECANCELED;
#endif
}

static inline bool compat_xfrm_is_offloaded(struct net *net)
{
	struct xfrm_policy_walk policies;
	struct xfrm_state_walk states;
	bool found;

	if (!IS_ENABLED(CONFIG_XFRM_OFFLOAD))
		return false;

	xfrm_state_walk_init(&states, 0, NULL);
	found = xfrm_state_walk(net, &states, compat_stop_at_state, NULL) == -EEXIST;
	xfrm_state_walk_done(&states, net);

	xfrm_policy_walk_init(&policies, XFRM_POLICY_TYPE_ANY);
	found |= xfrm_policy_walk(net, &policies, compat_stop_at_policy, NULL) == -EEXIST;
	xfrm_policy_walk_done(&policies, net);
	return found;
}

#endif
