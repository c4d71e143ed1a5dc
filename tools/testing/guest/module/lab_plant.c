// SPDX-License-Identifier: GPL-2.0
/* Commits the fault that it is asked to, so that the checkers can be seen to work. */
#include <linux/module.h>
#include <linux/slab.h>

static char fault[16];
module_param_string(fault, fault, sizeof(fault), 0);

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);
static int *object;

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

/* Not __init, so that a report can still name it. */
static int lab_plant_init(void)
{
	int i;

	if (!strcmp(fault, "leak")) {
		/* A stray copy of its address can hide any one of them. */
		for (i = 0; i < 8; i++)
			WRITE_ONCE(object, kzalloc(sizeof(*object), GFP_KERNEL));
	} else if (!strcmp(fault, "use-after-free")) {
		object = kzalloc(sizeof(*object), GFP_KERNEL);
		kfree(object);
		return *READ_ONCE(object) ? -EINVAL : 0;
	} else if (!strcmp(fault, "inversion")) {
		lock_both(&first, &second);
		lock_both(&second, &first);
	} else {
		return -EINVAL;
	}
	return 0;
}

static void __exit lab_plant_exit(void)
{
}

module_init(lab_plant_init);
module_exit(lab_plant_exit);
MODULE_DESCRIPTION("Planted faults for rdmastat's tests");
MODULE_LICENSE("GPL");
