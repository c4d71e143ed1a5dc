/* SPDX-License-Identifier: GPL-2.0 */
/* A module's own symbols, for which the kernel exports no look-up. */
#ifndef _RDMASTAT_COMPAT_SYMBOLS_H
#define _RDMASTAT_COMPAT_SYMBOLS_H

#include <linux/module.h>

/* NULL unless @mod has exactly one of that name. Data needs CONFIG_KALLSYMS_ALL. */
static inline const struct elf64_sym *compat_module_symbol(const struct module *mod,
							   const char *name)
{
	const struct mod_kallsyms *kallsyms = &mod->core_kallsyms;
	const struct elf64_sym *found = NULL;
	unsigned int i;

	for (i = 0; i < kallsyms->num_symtab; i++) {
		if (strcmp(kallsyms->strtab + kallsyms->symtab[i].st_name, name))
			continue;
		if (found)
			return NULL;
		found = &kallsyms->symtab[i];
	}
	return found;
}

#endif
