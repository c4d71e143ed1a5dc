/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_OUT_TEXT_H
#define _RDMASTAT_OUT_TEXT_H

#include "out/printer.h"

extern const struct printer text_printer;

#endif
