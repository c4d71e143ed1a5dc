// SPDX-License-Identifier: GPL-2.0
/* Whether a provider's tables are whole. */
#include "vet.h"

static const char *check_family(const struct rdmastat_family *family)
{
	unsigned int i;

	if (!family || !family->name || family->num_counters > RDMASTAT_MAX_COUNTERS)
		return "a family is missing, nameless or too large";

	for (i = 0; i < family->num_counters; i++)
		if (!family->counters[i].name || !family->counters[i].width ||
		    family->counters[i].width > 64)
			return "a counter has no name, or a width outside 1 to 64";
	return NULL;
}

/* Returns what is wrong with @provider, if anything. */
const char *rdmastat_vet_provider(const struct rdmastat_provider *provider)
{
	const struct rdmastat_set_ops *sets = provider->sets;
	const struct rdmastat_mr_ops *mrs = provider->mrs;
	unsigned int i, num_counters = 0;
	const char *fault;

	if (!provider->name || !provider->attach || provider->driver_id >= RDMASTAT_MAX_DRIVERS)
		return "it has no name, no attach or an unknown driver";
	if (provider->num_families > RDMASTAT_MAX_FAMILIES)
		return "it has too many families";

	for (i = 0; i < provider->num_families; i++) {
		fault = check_family(provider->families[i]);
		if (fault)
			return fault;
		if (!provider->families[i]->query && !provider->families[i]->by_driver)
			return "a family has no query";
		num_counters += provider->families[i]->num_counters;
	}
	if (num_counters > RDMASTAT_MAX_COUNTERS)
		return "it has too many counters";

	if (mrs && (!mrs->create || !mrs->destroy || !mrs->query || check_family(mrs->family)))
		return "its MR ops are incomplete";
	if (sets && (!sets->query || !sets->create != !sets->destroy))
		return "its set ops are incomplete";
	return sets ? check_family(sets->family) : NULL;
}
