/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_TEXT_LINK_H
#define _RDMASTAT_OUT_TEXT_LINK_H

#include "model/sample.h"

void text_print_links(const struct record *links, bool zeros);

#endif
