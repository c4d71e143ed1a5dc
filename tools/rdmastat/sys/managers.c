// SPDX-License-Identifier: GPL-2.0
/* The names of pods and containers, from the files of those who run them. */
#include <glob.h>
#include <json.h>

#include "sys/managers.h"

/* "NAMESPACE_NAME". Neither may have an underscore, and a uid has no wildcard. */
const char *managers_pod(struct obstack *arena, const char *uid)
{
	const char *name = NULL;
	glob_t found;

	if (!glob(arena_printf(arena, "/var/log/pods/*_*_%s", uid), 0, NULL, &found)) {
		name = strrchr(found.gl_pathv[0], '/') + 1;
		name = arena_printf(arena, "%.*s", (int)(strrchr(name, '_') - name), name);
	}
	globfree(&found);
	return name;
}

static const char *text_at(struct json_object *object, const char *pointer)
{
	struct json_object *value;

	return object && !json_pointer_get(object, pointer, &value) &&
	       json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static const char *docker_name(struct obstack *arena, const char *id)
{
	const char *path = arena_printf(arena, "/var/lib/docker/containers/%s/config.v2.json", id);
	struct json_object *config = json_object_from_file(path);
	const char *name = text_at(config, "/Name");

	if (name)
		name = arena_printf(arena, "%s", name + (*name == '/'));
	json_object_put(config);
	return name;
}

static const char *podman_name_in(struct obstack *arena, const char *path, const char *id)
{
	struct json_object *list = json_object_from_file(path);
	size_t length = json_object_is_type(list, json_type_array) ?
			json_object_array_length(list) : 0;
	const char *name = NULL;

	for (size_t i = 0; !name && i < length; i++) {
		struct json_object *entry = json_object_array_get_idx(list, i);

		if (!strcmp(text_at(entry, "/id") ?: "", id))
			name = text_at(entry, "/names/0");
	}
	if (name)
		name = arena_printf(arena, "%s", name);
	json_object_put(list);
	return name;
}

/* Each storage driver has a list, and another for containers that were run with --rm. */
static const char *podman_name(struct obstack *arena, const char *id)
{
	const char *name = NULL;
	glob_t found;

	if (!glob("/var/lib/containers/storage/*-containers/*containers.json", 0, NULL, &found))
		for (size_t i = 0; !name && i < found.gl_pathc; i++)
			name = podman_name_in(arena, found.gl_pathv[i], id);
	globfree(&found);
	return name;
}

const char *managers_container(struct obstack *arena, enum engine engine, const char *id)
{
	if (engine == ENGINE_DOCKER)
		return docker_name(arena, id);
	return engine == ENGINE_PODMAN ? podman_name(arena, id) : NULL;
}
