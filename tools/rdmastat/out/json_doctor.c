// SPDX-License-Identifier: GPL-2.0
/* What "doctor" finds, as JSON. */
#include "out/json_doctor.h"
#include "out/json_value.h"

#define FORMAT	1

static const char * const verdict_names[] = {
	[VERDICT_HEALTHY] = "healthy",
	[VERDICT_FIT] = "fit",
	[VERDICT_UNKNOWN] = "unknown",
	[VERDICT_FAULTY] = "faulty",
};

static void add_mentions(struct json_object *object, const char *key,
			 const struct mention *mentions)
{
	struct json_object *list = add(object, key, json_object_new_array());

	for_each_mention(each, mentions)
		append(list, json_object_new_string(each->text));
}

static void add_finding(struct json_object *object, const struct diagnosis *diagnosis,
			const struct finding *finding)
{
	const struct finding_info *info = &finding_infos[finding->kind];

	add_text(object, "name", info->name);
	add_text(object, "severity", severity_names[info->severity]);
	add_text(object, "whose", info->whose);
	add_text(object, "summary", finding_sentence(diagnosis, finding));
	add_text(object, "ifname", finding->ifname);
	if (finding->port)
		add_number(object, "port", finding->port);
	add_mentions(object, "jobs", finding->jobs);
	add_mentions(object, "peers", finding->peers);
	add_mentions(object, "evidence", finding->evidence);
	add_text(object, "check", finding->check);
}

void json_print_diagnosis(const struct diagnosis *diagnosis)
{
	struct json_object *list, *object = json_object_new_object();

	add_number(object, "rdmastat_doctor", FORMAT);
	add_text(object, "verdict", verdict_names[diagnosis->verdict]);
	add_real(object, "interval", diagnosis->seconds);
	add_number(object, "active_links", diagnosis->active_links);
	list = add(object, "findings", json_object_new_array());
	for_each(const struct finding, finding, diagnosis->findings)
		add_finding(append(list, json_object_new_object()), diagnosis, finding);
	print(object);
}
