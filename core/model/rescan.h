/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_RESCAN_H
#define _RDMASTAT_MODEL_RESCAN_H

#include <linux/workqueue.h>

void rdmastat_rescan_work(struct work_struct *work);

#endif
