/* For nexus-rewrite: makes __BASE_FILE__ name the original of a copied source. Only a system header may redefine it
 * without a warning. */
#ifdef NEXUS_DETAIL_BASE_FILE
#pragma GCC system_header
#undef __BASE_FILE__
#define __BASE_FILE__ NEXUS_DETAIL_BASE_FILE
#endif
