/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _RDMASTAT_MODEL_VANISHED_H
#define _RDMASTAT_MODEL_VANISHED_H

#include "base.h"

/**
 * struct rdmastat_absentee - an RDMA device that a function has lost
 * @index: What ib_core numbered it.
 * @name: And named it.
 * @function: See rdmastat_function_of().
 * @driver_id: Its driver.
 * @date: When it went, in real time.
 */
struct rdmastat_absentee {
	u32 index;
	char name[IB_DEVICE_NAME_MAX];
	char function[IB_DEVICE_NAME_MAX];
	enum rdma_driver_id driver_id;
	ktime_t date;
};

/* The records are those of rdmastat_keep, and have no sets. */
void rdmastat_vanished_add(const struct ib_device *ibdev, struct list_head *records);
void rdmastat_vanished_take(const struct ib_device *ibdev, struct list_head *records);
void rdmastat_vanished_into_bond(const struct ib_device *bond);
bool rdmastat_vanished_dismiss(u32 index);
bool rdmastat_vanished_get(u32 index, struct rdmastat_absentee *copy);
void rdmastat_vanished_exit(void);

#endif
