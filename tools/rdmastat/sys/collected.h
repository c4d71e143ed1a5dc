/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_SYS_COLLECTED_H
#define _RDMASTAT_SYS_COLLECTED_H

#include "model/endpoints.h"

/* What "rdmastat -j failures" has printed on many nodes. */
struct collected {
	struct endpoints endpoints;
	unsigned int reports, failures, incomplete;
	/* Something was wrong with a file, and has been reported. */
	bool bad;
	struct known_failure *known;
};

void collected_read(struct collected *collected, const char *path, FILE *file);
void collected_free(struct collected *collected);

#endif
