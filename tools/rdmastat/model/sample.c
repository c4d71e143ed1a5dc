// SPDX-License-Identifier: GPL-2.0
#include <uapi/rdmastat.h>

#include "model/sample.h"
#include "util/text.h"

struct sample *sample_new(void)
{
	struct sample *sample = need(calloc(1, sizeof(*sample)));

	arena_init(&sample->arena);
	return sample;
}

void sample_free(struct sample *sample)
{
	if (!sample)
		return;
	for_each(struct device, device, sample->devices)
		HASH_CLEAR(hh, device->counters);
	arena_free(&sample->arena);
	free(sample);
}

/* NULL if it has none. */
struct device *sample_find_device(const struct sample *sample, uint32_t ifindex)
{
	struct device *device;

	LL_SEARCH_SCALAR(sample->devices, device, ifindex, ifindex);
	return device;
}

/* The longest that its owners' values are kept, in seconds. */
double sample_lifespan(const struct sample *sample)
{
	uint32_t longest = 0;

	for_each(const struct record, owner, sample->records[RECORD_OWNER])
		if (owner->usage.lifespan_ms > longest)
			longest = owner->usage.lifespan_ms;
	return longest / 1000.0;
}

/* This and the next add what they do not find. */
const struct counter *sample_counter(struct sample *sample, struct device *device,
				     const char *name)
{
	struct counter *counter;
	const char *key;

	HASH_FIND_STR(device->counters, name, counter);
	if (counter)
		return counter;

	key = arena_printf(&sample->arena, "%s", name);
	counter = arena_new(&sample->arena, struct counter);
	counter->name = text_copy_valid(&sample->arena, name);
	counter->info = catalog_find(device->driver, name);
	counter->untyped = !counter->info || !catalog_find(DRIVER_ANY, name);
	HASH_ADD_KEYPTR(hh, device->counters, key, strlen(key), counter);
	return counter;
}

struct device *sample_device(struct sample *sample, uint32_t ifindex, const char *ifname)
{
	struct device *device = sample_find_device(sample, ifindex);

	if (device)
		return device;

	device = arena_new(&sample->arena, struct device);
	device->ifindex = ifindex;
	device->ifname = text_copy_valid(&sample->arena, ifname);
	LL_APPEND(sample->devices, device);
	return device;
}

void sample_add_value(struct sample *sample, struct record *record, const char *name,
		      uint64_t total, bool saturated)
{
	struct device *device = sample_device(sample, record->key.ifindex, record->ifname);
	size_t size = record->num_values * sizeof(*record->values);
	struct value *values = arena_zalloc(&sample->arena, size + sizeof(*values));

	if (size)
		memcpy(values, record->values, size);
	values[record->num_values++] = (struct value){
		.counter = sample_counter(sample, device, name),
		.total = total,
		.saturated = saturated,
	};
	record->values = values;
}

/* The first record of @kind for the port of @key, or NULL. */
const struct record *sample_find(const struct sample *sample, enum record_kind kind,
				 const struct record_key *key)
{
	for_each(const struct record, record, sample->records[kind])
		if (record->key.ifindex == key->ifindex && record->key.port == key->port)
			return record;
	return NULL;
}

/* 0 if the MR has no such counter, and else one more than its faults. */
static uint64_t fault_rank(const struct record *mr)
{
	for_each_value(value, mr)
		if (value->counter->info && value->counter->info->role == ROLE_FAULTS)
			return value->total + 1;
	return 0;
}

static int by_faults(const struct record *a, const struct record *b)
{
	uint64_t first = fault_rank(a), second = fault_rank(b);

	return compare(second, first);
}

/* Most faults first. The sort is stable, and the module sends by device and number. */
void sample_sort_mrs(struct sample *sample)
{
	DL_SORT(sample->records[RECORD_MR], by_faults);
}

struct problem *problem_add(struct obstack *arena, struct problem **list, const char *text)
{
	struct problem *problem = arena_new(arena, struct problem);

	problem->text = text;
	LL_APPEND(*list, problem);
	return problem;
}

bool counter_is(const struct counter *counter, enum counter_kind kind)
{
	return counter->info && counter->info->kind == kind;
}

const char *counter_rate_unit(const struct counter *counter)
{
	return counter->info && counter->info->unit == UNIT_BYTES ? "B/s" : "/s";
}

const char *owner_netns_name(char text[OWNER_NAME_SIZE], const struct owner *owner)
{
	if (owner->netns)
		return owner->netns;
	if (!owner->inode)
		return "(exited)";
	snprintf(text, OWNER_NAME_SIZE, "net:[%u]", owner->inode);
	return text;
}

const char *owner_kind_name(const struct identity *identity)
{
	static const char * const names[] = {
		[RDMASTAT_OWNER_HOST] = "host",
		[RDMASTAT_OWNER_NETNS] = "netns",
		[RDMASTAT_OWNER_CGROUP] = "cgroup",
		[RDMASTAT_OWNER_KERNEL] = "kernel",
	};

	return identity->kind < ARRAY_SIZE(names) ? names[identity->kind] : "unknown";
}

/* A cgroup or a module. Those are in the host's namespace, and have its cookie. */
bool owner_is_job(const struct identity *identity)
{
	return identity->kind > RDMASTAT_OWNER_NETNS;
}

/* Copies of the records that are wanted. @sample keeps all, for the next to be compared with. */
struct record *sample_select(struct sample *sample, enum record_kind kind,
			     bool (*wants)(const void *context, const struct record *record),
			     const void *context)
{
	struct record *copy, *wanted = NULL;

	for_each(const struct record, record, sample->records[kind]) {
		if (!wants(context, record))
			continue;
		copy = arena_new(&sample->arena, struct record);
		*copy = *record;
		DL_APPEND(wanted, copy);
	}
	return wanted;
}

/* The key of the record of the owner that @record is about, or belongs to. */
struct record_key owner_key_of(const struct record *record)
{
	const struct identity *identity = record->owner.identity;
	struct record_key key = record->key;

	key.id = 0;
	if (owner_is_job(identity))
		key.id = identity->id * (RDMASTAT_OWNER_MAX + 1) + identity->kind;
	return key;
}

const char *record_owner_name(const struct record *record)
{
	return record->owner.identity ? record->owner.identity->name : "(unknown)";
}

bool records_share_port(const struct record *a, const struct record *b)
{
	return a->key.ifindex == b->key.ifindex && a->key.port == b->key.port;
}

/* It has what is no owner's. */
bool record_is_hosts(const struct record *record)
{
	return record->kind == RECORD_OWNER && record->owner.identity->kind == RDMASTAT_OWNER_HOST;
}

/* Its owner has ended, and has left nothing that could count. */
bool record_is_over(const struct record *record)
{
	return record->kind == RECORD_OWNER && record->owner.identity->exited && !record->qps &&
	       !record->usage.sets && !record->usage.uncounted_qps;
}

bool record_has_moved(const struct record *record)
{
	for_each_value(value, record)
		if (value->has_rate && value->rate)
			return true;
	return false;
}

/* NULL if it has no such counter. That is mostly at @position. */
const struct value *record_value(const struct record *record, const char *name, size_t position)
{
	for (size_t i = 0; i < record->num_values; i++) {
		const struct value *value = &record->values[(position + i) % record->num_values];

		if (!strcmp(value->counter->name, name))
			return value;
	}
	return NULL;
}
