// SPDX-License-Identifier: GPL-2.0
/* Giving each owner the names that people know, and each resource its owner's. */
#include <pwd.h>
#include <uapi/rdmastat.h>

#include "sys/managers.h"
#include "sys/memo.h"
#include "sys/owners.h"
#include "util/text.h"

/* It has no padding. An owner is the same on every device. */
struct owner_key {
	uint64_t kind, id;
};

struct known_owner {
	struct owner_key key;
	struct identity *identity;
	UT_hash_handle hh;
};

static const char *valid(struct obstack *arena, const char *text)
{
	return text ? text_copy_valid(arena, text) : NULL;
}

/* Returns @name, which it has kept if there is one. */
static const char *keep(const char *key, const char *name)
{
	if (name)
		memo_keep(key, name);
	return name;
}

static void name_netns(struct obstack *arena, const struct owner *owner)
{
	const char *key = arena_printf(arena, "netns-%ju", owner->cookie);
	struct identity *identity = owner->identity;

	identity->netns = valid(arena, memo_recall(arena, key)) ?: keep(key, owner->netns);
	identity->nameless = !identity->netns;
	if (identity->nameless)
		identity->netns = arena_printf(arena, "net:[%u]",
					       owner->inode ?: identity->former_inode);
}

static void name_pod(struct obstack *arena, struct identity *identity)
{
	const char *key = arena_printf(arena, "pod-%s", identity->pod_uid);
	const char *both = valid(arena, memo_recall(arena, key) ?:
					keep(key, managers_pod(arena, identity->pod_uid)));
	const char *mark = both ? strchr(both, '_') : NULL;

	if (mark) {
		identity->pod_namespace = arena_printf(arena, "%.*s", (int)(mark - both), both);
		identity->pod = mark + 1;
	}
}

static void name_container(struct obstack *arena, struct identity *identity, enum engine engine)
{
	const char *id = identity->container_id, *key = arena_printf(arena, "container-%s", id);

	identity->container = valid(arena, memo_recall(arena, key) ?:
					   keep(key, managers_container(arena, engine, id)));
}

static const char *user_name(struct obstack *arena, uint32_t uid)
{
	const struct passwd *user = getpwuid(uid);

	return user ? valid(arena, user->pw_name) : arena_printf(arena, "%u", uid);
}

static void find_names(struct obstack *arena, const struct owner *owner)
{
	struct identity *identity = owner->identity;
	enum engine engine;

	/* A pod that has a device to itself need not have used it. */
	if (identity->kind == RDMASTAT_OWNER_NETNS && !identity->comm && owner->cgroup)
		identity->pod_uid = names_pod_in_path(arena, owner->cgroup);
	engine = names_from_cgroup(arena, identity);

	if (identity->kind == RDMASTAT_OWNER_NETNS)
		name_netns(arena, owner);
	if (identity->pod_uid)
		name_pod(arena, identity);
	if (identity->container_id)
		name_container(arena, identity, engine);
	if (identity->has_uid)
		identity->user = user_name(arena, identity->uid);
	identity->name = names_choose(arena, identity);
}

static struct owner_key key_of(const struct owner *owner)
{
	const struct identity *job = owner->identity;

	if (job && owner_is_job(job))
		return (struct owner_key){ job->kind, job->id };
	return (struct owner_key){ RDMASTAT_OWNER_NETNS, owner->cookie };
}

/* An owner may have gone since its resource was listed, or have come. */
static void name_resources(struct record *records, struct known_owner *known)
{
	for_each(struct record, record, records) {
		struct owner_key key = key_of(&record->owner);
		const struct known_owner *entry;

		HASH_FIND(hh, known, &key, sizeof(key), entry);
		record->owner.identity = entry ? entry->identity : NULL;
	}
}

static struct known_owner *remember(struct obstack *arena, struct known_owner *known,
				    const struct owner *owner)
{
	struct known_owner *entry = arena_new(arena, struct known_owner);

	entry->key = key_of(owner);
	entry->identity = owner->identity;
	HASH_ADD(hh, known, key, sizeof(entry->key), entry);
	return known;
}

/* A failure brings its owner's names, which it may outlive. The host has none. */
static struct known_owner *name_connections(struct obstack *arena, struct record *records,
					    struct known_owner *known)
{
	for_each(struct record, record, records) {
		struct owner_key key = key_of(&record->owner);
		const struct known_owner *entry;

		HASH_FIND(hh, known, &key, sizeof(key), entry);
		if (entry) {
			record->owner.identity = entry->identity;
			continue;
		}
		find_names(arena, &record->owner);
		known = remember(arena, known, &record->owner);
	}
	return known;
}

/* After procfs_describe_owners(). */
void owners_name(struct sample *sample)
{
	struct known_owner *entry, *known = NULL;

	for_each(struct record, record, sample->records[RECORD_OWNER]) {
		struct owner_key key = key_of(&record->owner);

		find_names(&sample->arena, &record->owner);
		HASH_FIND(hh, known, &key, sizeof(key), entry);
		if (!entry && !record_is_hosts(record))
			known = remember(&sample->arena, known, &record->owner);
	}
	name_resources(sample->records[RECORD_NETNS], known);
	name_resources(sample->records[RECORD_MR], known);
	name_resources(sample->records[RECORD_FLOW], known);
	known = name_connections(&sample->arena, sample->records[RECORD_QP], known);
	known = name_connections(&sample->arena, sample->records[RECORD_FAILURE], known);
	HASH_CLEAR(hh, known);
}
