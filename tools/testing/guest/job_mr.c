// SPDX-License-Identifier: GPL-2.0
/* The job's memory regions. Commands name them by their index. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "job.h"

#define PAGE		4096UL
#define ACCESS		(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)
#define MAX_REGIONS	16

static struct region {
	struct ibv_mr *mr;
	char *memory;
	size_t size;
} regions[MAX_REGIONS];
static int num_regions;

static int access_for(const char *kind)
{
	return strcmp(kind, "pinned") ? ACCESS | IBV_ACCESS_ON_DEMAND : ACCESS;
}

static struct region *region(const char *word)
{
	return &regions[number(word) % MAX_REGIONS];
}

static char *page(char **words)
{
	return region(words[0])->memory + number(words[1]) * PAGE;
}

/* register pinned|odp|touched|implicit PAGES: prints its index, key and address. */
int register_region(char **words)
{
	struct region *new = &regions[num_regions % MAX_REGIONS];

	new->size = number(words[1]) * PAGE;
	new->memory = mmap(NULL, new->size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (new->memory == MAP_FAILED)
		return -errno;
	madvise(new->memory, new->size, MADV_NOHUGEPAGE);
	if (!strcmp(words[0], "touched"))
		memset(new->memory, 1, new->size);

	if (strcmp(words[0], "implicit"))
		new->mr = ibv_reg_mr(pd, new->memory, new->size, access_for(words[0]));
	else
		new->mr = ibv_reg_mr(pd, NULL, SIZE_MAX, access_for(words[0]));
	if (!new->mr)
		return -errno;

	printf(" %d %u %lu", num_regions++, new->mr->rkey, (unsigned long)new->memory);
	return 0;
}

/* reregister REGION pinned|odp */
int reregister_region(char **words)
{
	struct region *old = region(words[0]);

	return ibv_rereg_mr(old->mr, IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_ACCESS,
			    NULL, old->memory, old->size, access_for(words[1])) ? -errno : 0;
}

/* deregister REGION */
int deregister_region(char **words)
{
	return ibv_dereg_mr(region(words[0])->mr);
}

/* register-many COUNT: of one pinned page each, for good. */
int register_many(char **words)
{
	for (int left = number(words[0]); left; left--)
		if (!ibv_reg_mr(pd, buffer->addr, 1, 0))
			return -errno;
	return 0;
}

/* prefetch REGION FIRST PAGES sync|async */
int prefetch(char **words)
{
	struct ibv_sge sge = {
		(uintptr_t)page(words), number(words[2]) * PAGE, region(words[0])->mr->lkey
	};

	return ibv_advise_mr(pd, IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE,
			     strcmp(words[3], "sync") ? 0 : IBV_ADVISE_MR_FLAG_FLUSH, &sge, 1);
}

/* drop REGION FIRST PAGES */
int drop(char **words)
{
	return madvise(page(words), number(words[2]) * PAGE, MADV_DONTNEED) ? -errno : 0;
}

/* touch REGION FIRST PAGES QPN: by an RDMA write to each page. */
int touch(char **words)
{
	int err = 0;

	for (unsigned long i = 0; !err && i < number(words[2]); i++)
		err = write_to(words[3], (uintptr_t)page(words) + i * PAGE,
			       region(words[0])->mr->rkey);
	return err;
}
