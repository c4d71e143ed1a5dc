// SPDX-License-Identifier: GPL-2.0
/* The text format of Prometheus. */
#include "out/prometheus.h"
#include "util/text.h"

static void print_label(const char *name, const char *value)
{
	char *harmless = text_is_plain(value) ? NULL : text_make_harmless(value);

	fputs_unlocked(name, stdout);
	fputs_unlocked("=\"", stdout);
	for (const char *c = harmless ?: value; *c; c++) {
		/* The format has escapes of its own for these two. */
		if (harmless && (!strncmp(c, "\\x0a", 4) || !strncmp(c, "\\x5c", 4))) {
			fputs(c[2] == '0' ? "\\n" : "\\\\", stdout);
			c += 3;
			continue;
		}
		if (*c == '"' || *c == '\\')
			putchar_unlocked('\\');
		putchar_unlocked(*c);
	}
	putchar('"');
	free(harmless);
}

static void print_series(const char *name, const struct series *series)
{
	const struct labels *labels = series->labels;

	fputs(name, stdout);
	for (size_t i = 0; i < labels->num; i++) {
		putchar(i ? ',' : '{');
		print_label(labels->each[i].name, labels->each[i].value);
	}
	if (labels->num)
		putchar('}');
	if (series->milli)
		printf(" %.3f\n", series->value / 1000.0);
	else
		printf(" %ju\n", series->value);
}

void prometheus_print(const struct metric *metrics)
{
	for_each(const struct metric, metric, metrics) {
		printf("# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
		       metric->type);
		for_each(const struct series, series, metric->series)
			print_series(metric->name, series);
	}
}
