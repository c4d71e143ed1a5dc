/* SPDX-License-Identifier: GPL-2.0 */
/* What "cc" precompiles. */
#include <rdma/ib_verbs.h>
