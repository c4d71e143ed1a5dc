/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_JSON_H
#define _RDMASTAT_OUT_JSON_H

#include "model/rank.h"
#include "out/printer.h"

extern const struct printer json_printer;

void json_print_ranking(const struct ranking *ranking);

#endif
