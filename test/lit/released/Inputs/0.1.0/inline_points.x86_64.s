	.text
	.file	"inline_points.cpp"
	.globl	_Z13call_releasedv              # -- Begin function _Z13call_releasedv
	.p2align	4, 0x90
	.type	_Z13call_releasedv,@function
_Z13call_releasedv:                     # @_Z13call_releasedv
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r15
	pushq	%r14
	pushq	%r13
	pushq	%r12
	pushq	%rbx
	subq	$56, %rsp
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	callq	_Z12by_attributev
	leaq	_ZZ8by_scopevE19nexus_site_profile7(%rip), %rbx
	leaq	-88(%rbp), %r14
	movq	%rbx, %rdi
	movq	%r14, %rsi
	movq	%rbp, %rdx
	callq	*nexus_profile_enter@GOTPCREL(%rip)
	callq	__cxa_get_globals@PLT
	movl	8(%rax), %r13d
	leaq	_ZZ8by_scopevE17nexus_site_trace8(%rip), %r15
	leaq	-64(%rbp), %r12
	movq	%r15, %rdi
	movq	%r12, %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_enter@GOTPCREL(%rip)
	callq	__cxa_get_globals@PLT
	cmpl	8(%rax), %r13d
	jne	.LBB0_1
# %bb.2:
	movq	nexus_trace_exit@GOTPCREL(%rip), %rax
	jmp	.LBB0_3
.LBB0_1:
	movq	nexus_trace_throw@GOTPCREL(%rip), %rax
.LBB0_3:
	movq	%r15, %rdi
	movq	%r12, %rsi
	callq	*%rax
	movq	%rbx, %rdi
	movq	%r14, %rsi
	callq	*nexus_profile_exit@GOTPCREL(%rip)
	addq	$56, %rsp
	popq	%rbx
	popq	%r12
	popq	%r13
	popq	%r14
	popq	%r15
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end0:
	.size	_Z13call_releasedv, .Lfunc_end0-_Z13call_releasedv
	.cfi_endproc
                                        # -- End function
	.section	.text._Z12by_attributev,"axG",@progbits,_Z12by_attributev,comdat
	.weak	_Z12by_attributev               # -- Begin function _Z12by_attributev
	.p2align	4, 0x90
	.type	_Z12by_attributev,@function
_Z12by_attributev:                      # @_Z12by_attributev
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	subq	$48, %rsp
	movl	nexus.profile._Z12by_attributev.EA3C3523(%rip), %eax
	testl	%eax, %eax
	je	.LBB1_2
# %bb.1:
	leaq	nexus.profile._Z12by_attributev.EA3C3523(%rip), %rdi
	leaq	-48(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_profile_enter@GOTPCREL(%rip)
.LBB1_2:
	movl	nexus.trace._Z12by_attributev.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB1_4
# %bb.3:
	leaq	nexus.trace._Z12by_attributev.A0C21FDC(%rip), %rdi
	leaq	-24(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_enter@GOTPCREL(%rip)
.LBB1_4:
	movl	nexus.trace._Z12by_attributev.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB1_6
# %bb.5:
	leaq	nexus.trace._Z12by_attributev.A0C21FDC(%rip), %rdi
	leaq	-24(%rbp), %rsi
	callq	*nexus_trace_exit@GOTPCREL(%rip)
.LBB1_6:
	movl	nexus.profile._Z12by_attributev.EA3C3523(%rip), %eax
	testl	%eax, %eax
	je	.LBB1_8
# %bb.7:
	leaq	nexus.profile._Z12by_attributev.EA3C3523(%rip), %rdi
	leaq	-48(%rbp), %rsi
	callq	*nexus_profile_exit@GOTPCREL(%rip)
.LBB1_8:
	addq	$48, %rsp
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end1:
	.size	_Z12by_attributev, .Lfunc_end1-_Z12by_attributev
	.cfi_endproc
                                        # -- End function
	.type	_ZZ8by_scopevE24nexus_arguments_profile7,@object # @_ZZ8by_scopevE24nexus_arguments_profile7
	.section	.data.rel.ro._ZZ8by_scopevE24nexus_arguments_profile7,"awG",@progbits,_ZZ8by_scopevE24nexus_arguments_profile7,comdat
	.weak	_ZZ8by_scopevE24nexus_arguments_profile7
	.p2align	4, 0x0
_ZZ8by_scopevE24nexus_arguments_profile7:
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.arguments.0
	.quad	0
	.size	_ZZ8by_scopevE24nexus_arguments_profile7, 16

	.type	_ZZ8by_scopevE19nexus_site_profile7,@object # @_ZZ8by_scopevE19nexus_site_profile7
	.section	.data._ZZ8by_scopevE19nexus_site_profile7,"awG",@progbits,_ZZ8by_scopevE19nexus_site_profile7,comdat
	.weak	_ZZ8by_scopevE19nexus_site_profile7
	.p2align	3, 0x0
_ZZ8by_scopevE19nexus_site_profile7:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	2                               # 0x2
	.quad	.L.str.1
	.quad	0
	.quad	.L.str.2
	.quad	_ZZ8by_scopevE24nexus_arguments_profile7
	.size	_ZZ8by_scopevE19nexus_site_profile7, 40

	.type	.L.str.1,@object                # @.str.1
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str.1:
	.asciz	"void by_scope()"
	.size	.L.str.1, 16

	.type	.L.str.2,@object                # @.str.2
.L.str.2:
	.asciz	"nexus.pb"
	.size	.L.str.2, 9

	.type	_ZZ8by_scopevE22nexus_arguments_trace8,@object # @_ZZ8by_scopevE22nexus_arguments_trace8
	.section	.rodata._ZZ8by_scopevE22nexus_arguments_trace8,"aG",@progbits,_ZZ8by_scopevE22nexus_arguments_trace8,comdat
	.weak	_ZZ8by_scopevE22nexus_arguments_trace8
	.p2align	3, 0x0
_ZZ8by_scopevE22nexus_arguments_trace8:
	.zero	8
	.size	_ZZ8by_scopevE22nexus_arguments_trace8, 8

	.type	_ZZ8by_scopevE17nexus_site_trace8,@object # @_ZZ8by_scopevE17nexus_site_trace8
	.section	.data._ZZ8by_scopevE17nexus_site_trace8,"awG",@progbits,_ZZ8by_scopevE17nexus_site_trace8,comdat
	.weak	_ZZ8by_scopevE17nexus_site_trace8
	.p2align	3, 0x0
_ZZ8by_scopevE17nexus_site_trace8:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.L.str.3
	.quad	0
	.quad	0
	.quad	_ZZ8by_scopevE22nexus_arguments_trace8
	.size	_ZZ8by_scopevE17nexus_site_trace8, 40

	.type	.L.str.3,@object                # @.str.3
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str.3:
	.asciz	"by_scope"
	.size	.L.str.3, 9

	.hidden	nexus.trace._Z12by_attributev.A0C21FDC # @nexus.trace._Z12by_attributev.A0C21FDC
	.type	nexus.trace._Z12by_attributev.A0C21FDC,@object
	.section	.data.nexus.trace._Z12by_attributev.A0C21FDC,"awG",@progbits,nexus.trace._Z12by_attributev.A0C21FDC,comdat
	.weak	nexus.trace._Z12by_attributev.A0C21FDC
	.p2align	3, 0x0
nexus.trace._Z12by_attributev.A0C21FDC:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.name
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.symbol
	.quad	0
	.quad	0
	.size	nexus.trace._Z12by_attributev.A0C21FDC, 40

	.type	.Lnexus.profile._Z12by_attributev.EA3C3523.name,@object # @nexus.profile._Z12by_attributev.EA3C3523.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.profile._Z12by_attributev.EA3C3523.name:
	.asciz	"by_attribute"
	.size	.Lnexus.profile._Z12by_attributev.EA3C3523.name, 13

	.type	.Lnexus.profile._Z12by_attributev.EA3C3523.symbol,@object # @nexus.profile._Z12by_attributev.EA3C3523.symbol
.Lnexus.profile._Z12by_attributev.EA3C3523.symbol:
	.asciz	"_Z12by_attributev"
	.size	.Lnexus.profile._Z12by_attributev.EA3C3523.symbol, 18

	.type	.Lnexus.profile._Z12by_attributev.EA3C3523.file,@object # @nexus.profile._Z12by_attributev.EA3C3523.file
.Lnexus.profile._Z12by_attributev.EA3C3523.file:
	.asciz	"by_attribute.pb"
	.size	.Lnexus.profile._Z12by_attributev.EA3C3523.file, 16

	.type	.Lnexus.profile._Z12by_attributev.EA3C3523.arguments.0,@object # @nexus.profile._Z12by_attributev.EA3C3523.arguments.0
.Lnexus.profile._Z12by_attributev.EA3C3523.arguments.0:
	.asciz	"points.pb"
	.size	.Lnexus.profile._Z12by_attributev.EA3C3523.arguments.0, 10

	.type	.Lnexus.profile._Z12by_attributev.EA3C3523.arguments,@object # @nexus.profile._Z12by_attributev.EA3C3523.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3, 0x0
.Lnexus.profile._Z12by_attributev.EA3C3523.arguments:
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.arguments.0
	.quad	0
	.size	.Lnexus.profile._Z12by_attributev.EA3C3523.arguments, 16

	.hidden	nexus.profile._Z12by_attributev.EA3C3523 # @nexus.profile._Z12by_attributev.EA3C3523
	.type	nexus.profile._Z12by_attributev.EA3C3523,@object
	.section	.data.nexus.profile._Z12by_attributev.EA3C3523,"awG",@progbits,nexus.profile._Z12by_attributev.EA3C3523,comdat
	.weak	nexus.profile._Z12by_attributev.EA3C3523
	.p2align	3, 0x0
nexus.profile._Z12by_attributev.EA3C3523:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.name
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.symbol
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.file
	.quad	.Lnexus.profile._Z12by_attributev.EA3C3523.arguments
	.size	nexus.profile._Z12by_attributev.EA3C3523, 40

	.section	".linker-options","e",@llvm_linker_options
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym __gxx_personality_v0
	.addrsig_sym _ZZ8by_scopevE24nexus_arguments_profile7
	.addrsig_sym _ZZ8by_scopevE19nexus_site_profile7
	.addrsig_sym _ZZ8by_scopevE22nexus_arguments_trace8
	.addrsig_sym _ZZ8by_scopevE17nexus_site_trace8
	.addrsig_sym nexus.trace._Z12by_attributev.A0C21FDC
	.addrsig_sym nexus.profile._Z12by_attributev.EA3C3523
