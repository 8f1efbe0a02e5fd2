	.text
	.file	"program.cpp"
	.globl	_Z4stepv                        # -- Begin function _Z4stepv
	.p2align	4, 0x90
	.type	_Z4stepv,@function
_Z4stepv:                               # @_Z4stepv
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	subq	$32, %rsp
	movl	nexus.trace._Z4stepv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB0_2
# %bb.1:
	leaq	nexus.trace._Z4stepv.A0C21FDC(%rip), %rdi
	leaq	-24(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_enter@GOTPCREL(%rip)
.LBB0_2:
	movl	$40000000, %eax                 # imm = 0x2625A00
	.p2align	4, 0x90
.LBB0_3:                                # =>This Inner Loop Header: Depth=1
	#APP
	#NO_APP
	decq	%rax
	jne	.LBB0_3
# %bb.4:
	movl	nexus.trace._Z4stepv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB0_6
# %bb.5:
	leaq	nexus.trace._Z4stepv.A0C21FDC(%rip), %rdi
	leaq	-24(%rbp), %rsi
	callq	*nexus_trace_exit@GOTPCREL(%rip)
.LBB0_6:
	addq	$32, %rsp
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end0:
	.size	_Z4stepv, .Lfunc_end0-_Z4stepv
	.cfi_endproc
                                        # -- End function
	.globl	_Z5failsv                       # -- Begin function _Z5failsv
	.p2align	4, 0x90
	.type	_Z5failsv,@function
_Z5failsv:                              # @_Z5failsv
.Lfunc_begin0:
	.cfi_startproc
	.cfi_personality 155, DW.ref.__gxx_personality_v0
	.cfi_lsda 27, .Lexception0
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%rbx
	subq	$24, %rsp
	.cfi_offset %rbx, -24
	movl	nexus.trace._Z5failsv.BA43218B(%rip), %eax
	testl	%eax, %eax
	je	.LBB1_2
# %bb.1:
	leaq	nexus.trace._Z5failsv.BA43218B(%rip), %rdi
	leaq	-32(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_enter@GOTPCREL(%rip)
.LBB1_2:
	movl	$4, %edi
	callq	__cxa_allocate_exception@PLT
	movl	$1, (%rax)
.Ltmp0:
	movq	_ZTIi@GOTPCREL(%rip), %rsi
	movq	%rax, %rdi
	xorl	%edx, %edx
	callq	__cxa_throw@PLT
.Ltmp1:
# %bb.3:
.LBB1_4:
.Ltmp2:
	movq	%rax, %rbx
	movl	nexus.trace._Z5failsv.BA43218B(%rip), %eax
	testl	%eax, %eax
	je	.LBB1_6
# %bb.5:
	leaq	nexus.trace._Z5failsv.BA43218B(%rip), %rdi
	leaq	-32(%rbp), %rsi
	callq	*nexus_trace_throw@GOTPCREL(%rip)
.LBB1_6:
	movq	%rbx, %rdi
	callq	_Unwind_Resume@PLT
.Lfunc_end1:
	.size	_Z5failsv, .Lfunc_end1-_Z5failsv
	.cfi_endproc
	.section	.gcc_except_table,"a",@progbits
	.p2align	2, 0x0
GCC_except_table1:
.Lexception0:
	.byte	255                             # @LPStart Encoding = omit
	.byte	255                             # @TType Encoding = omit
	.byte	1                               # Call site Encoding = uleb128
	.uleb128 .Lcst_end0-.Lcst_begin0
.Lcst_begin0:
	.uleb128 .Lfunc_begin0-.Lfunc_begin0    # >> Call Site 1 <<
	.uleb128 .Ltmp0-.Lfunc_begin0           #   Call between .Lfunc_begin0 and .Ltmp0
	.byte	0                               #     has no landing pad
	.byte	0                               #   On action: cleanup
	.uleb128 .Ltmp0-.Lfunc_begin0           # >> Call Site 2 <<
	.uleb128 .Ltmp1-.Ltmp0                  #   Call between .Ltmp0 and .Ltmp1
	.uleb128 .Ltmp2-.Lfunc_begin0           #     jumps to .Ltmp2
	.byte	0                               #   On action: cleanup
	.uleb128 .Ltmp1-.Lfunc_begin0           # >> Call Site 3 <<
	.uleb128 .Lfunc_end1-.Ltmp1             #   Call between .Ltmp1 and .Lfunc_end1
	.byte	0                               #     has no landing pad
	.byte	0                               #   On action: cleanup
.Lcst_end0:
	.p2align	2, 0x0
                                        # -- End function
	.text
	.globl	_Z7dormantv                     # -- Begin function _Z7dormantv
	.p2align	4, 0x90
	.type	_Z7dormantv,@function
_Z7dormantv:                            # @_Z7dormantv
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	subq	$32, %rsp
	movl	nexus.trace._Z7dormantv.F6281A48(%rip), %eax
	testl	%eax, %eax
	jne	.LBB2_1
.LBB2_2:
	callq	_Z4stepv
	movl	nexus.trace._Z7dormantv.F6281A48(%rip), %eax
	testl	%eax, %eax
	jne	.LBB2_3
.LBB2_4:
	addq	$32, %rsp
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.LBB2_1:
	.cfi_def_cfa %rbp, 16
	leaq	nexus.trace._Z7dormantv.F6281A48(%rip), %rdi
	leaq	-24(%rbp), %rsi
	movq	%rbp, %rdx
	callq	nexus_trace_enter_cold
	jmp	.LBB2_2
.LBB2_3:
	leaq	nexus.trace._Z7dormantv.F6281A48(%rip), %rdi
	leaq	-24(%rbp), %rsi
	callq	nexus_trace_exit_cold
	jmp	.LBB2_4
.Lfunc_end2:
	.size	_Z7dormantv, .Lfunc_end2-_Z7dormantv
	.cfi_endproc
                                        # -- End function
	.globl	_Z6pausesv                      # -- Begin function _Z6pausesv
	.p2align	4, 0x90
	.type	_Z6pausesv,@function
_Z6pausesv:                             # @_Z6pausesv
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r15
	pushq	%r14
	pushq	%rbx
	pushq	%rax
	.cfi_offset %rbx, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	movl	$88, %edi
	callq	_Znwm@PLT
	movq	%rax, %r15
	movq	%rax, %rbx
	leaq	_Z6pausesv.resume(%rip), %rax
	movq	%rax, (%r15)
	leaq	_Z6pausesv.destroy(%rip), %rax
	movq	%rax, 8(%r15)
	leaq	24(%r15), %r14
	movb	$1, 18(%r15)
	movl	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %eax
	testl	%eax, %eax
	je	.LBB3_2
# %bb.1:
	leaq	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %rdi
	movq	%r14, %rsi
	movq	%rbp, %rdx
	callq	*nexus_profile_enter@GOTPCREL(%rip)
.LBB3_2:
	addq	$56, %r15
	movb	$1, 19(%rbx)
	movl	nexus.trace._Z6pausesv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB3_4
# %bb.3:
	leaq	nexus.trace._Z6pausesv.A0C21FDC(%rip), %rdi
	movq	%r15, %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_enter@GOTPCREL(%rip)
.LBB3_4:
	movl	nexus.trace._Z6pausesv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB3_6
# %bb.5:
	leaq	nexus.trace._Z6pausesv.A0C21FDC(%rip), %rdi
	movq	%r15, %rsi
	callq	*nexus_trace_suspend@GOTPCREL(%rip)
.LBB3_6:
	movl	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %eax
	testl	%eax, %eax
	je	.LBB3_8
# %bb.7:
	leaq	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %rdi
	movq	%r14, %rsi
	callq	*nexus_profile_suspend@GOTPCREL(%rip)
.LBB3_8:
	movb	$0, 17(%rbx)
	movq	%rbx, %rax
	addq	$8, %rsp
	popq	%rbx
	popq	%r14
	popq	%r15
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end3:
	.size	_Z6pausesv, .Lfunc_end3-_Z6pausesv
	.cfi_endproc
                                        # -- End function
	.globl	_Z4workv                        # -- Begin function _Z4workv
	.p2align	4, 0x90
	.type	_Z4workv,@function
_Z4workv:                               # @_Z4workv
.Lfunc_begin1:
	.cfi_startproc
	.cfi_personality 155, DW.ref.__gxx_personality_v0
	.cfi_lsda 27, .Lexception1
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%rbx
	subq	$248, %rsp
	.cfi_offset %rbx, -24
	movl	nexus.profile._Z4workv.9502A0BA(%rip), %eax
	testl	%eax, %eax
	je	.LBB4_2
# %bb.1:
	leaq	nexus.profile._Z4workv.9502A0BA(%rip), %rdi
	leaq	-32(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_profile_enter@GOTPCREL(%rip)
.LBB4_2:
	leaq	_Z4stepv(%rip), %rax
	movq	%rax, -256(%rbp)
	leaq	-248(%rbp), %rbx
	xorps	%xmm0, %xmm0
	movups	%xmm0, -208(%rbp)
	movups	%xmm0, -192(%rbp)
	movups	%xmm0, -176(%rbp)
	movups	%xmm0, -160(%rbp)
	movups	%xmm0, -248(%rbp)
	movups	%xmm0, -232(%rbp)
	movl	$0, -216(%rbp)
	movq	%rbx, %rdi
	callq	nexus_context_capture@PLT
	xorps	%xmm0, %xmm0
	movups	%xmm0, -56(%rbp)
	movups	%xmm0, -72(%rbp)
	movups	%xmm0, -88(%rbp)
	movups	%xmm0, -104(%rbp)
	movaps	%xmm0, -144(%rbp)
	movaps	%xmm0, -128(%rbp)
	movl	$0, -112(%rbp)
	leaq	-144(%rbp), %rsi
	movq	%rbx, %rdi
	callq	nexus_context_switch@PLT
.Ltmp3:
	callq	*-256(%rbp)
.Ltmp4:
# %bb.3:
	leaq	-144(%rbp), %rdi
	xorl	%esi, %esi
	callq	nexus_context_switch@PLT
	movl	nexus.profile._Z4workv.9502A0BA(%rip), %eax
	testl	%eax, %eax
	je	.LBB4_5
# %bb.4:
	leaq	nexus.profile._Z4workv.9502A0BA(%rip), %rdi
	leaq	-32(%rbp), %rsi
	callq	*nexus_profile_exit@GOTPCREL(%rip)
.LBB4_5:
	addq	$248, %rsp
	popq	%rbx
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.LBB4_6:
	.cfi_def_cfa %rbp, 16
.Ltmp5:
	movq	%rax, %rbx
	leaq	-144(%rbp), %rdi
	xorl	%esi, %esi
	callq	nexus_context_switch@PLT
	movl	nexus.profile._Z4workv.9502A0BA(%rip), %eax
	testl	%eax, %eax
	je	.LBB4_8
# %bb.7:
	leaq	nexus.profile._Z4workv.9502A0BA(%rip), %rdi
	leaq	-32(%rbp), %rsi
	callq	*nexus_profile_exit@GOTPCREL(%rip)
.LBB4_8:
	movq	%rbx, %rdi
	callq	_Unwind_Resume@PLT
.Lfunc_end4:
	.size	_Z4workv, .Lfunc_end4-_Z4workv
	.cfi_endproc
	.section	.gcc_except_table,"a",@progbits
	.p2align	2, 0x0
GCC_except_table4:
.Lexception1:
	.byte	255                             # @LPStart Encoding = omit
	.byte	255                             # @TType Encoding = omit
	.byte	1                               # Call site Encoding = uleb128
	.uleb128 .Lcst_end1-.Lcst_begin1
.Lcst_begin1:
	.uleb128 .Ltmp3-.Lfunc_begin1           # >> Call Site 1 <<
	.uleb128 .Ltmp4-.Ltmp3                  #   Call between .Ltmp3 and .Ltmp4
	.uleb128 .Ltmp5-.Lfunc_begin1           #     jumps to .Ltmp5
	.byte	0                               #   On action: cleanup
	.uleb128 .Ltmp4-.Lfunc_begin1           # >> Call Site 2 <<
	.uleb128 .Lfunc_end4-.Ltmp4             #   Call between .Ltmp4 and .Lfunc_end4
	.byte	0                               #     has no landing pad
	.byte	0                               #   On action: cleanup
.Lcst_end1:
	.p2align	2, 0x0
                                        # -- End function
	.text
	.globl	main                            # -- Begin function main
	.p2align	4, 0x90
	.type	main,@function
main:                                   # @main
.Lfunc_begin2:
	.cfi_startproc
	.cfi_personality 155, DW.ref.__gxx_personality_v0
	.cfi_lsda 27, .Lexception2
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r15
	pushq	%r14
	pushq	%rbx
	subq	$72, %rsp
	.cfi_offset %rbx, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	movl	$3, %ebx
	.p2align	4, 0x90
.LBB5_1:                                # =>This Inner Loop Header: Depth=1
	callq	_Z4workv
	decl	%ebx
	jne	.LBB5_1
# %bb.2:
	callq	_Z6pausesv
	movq	%rax, %rdi
	callq	*(%rax)
	callq	nexus_pause@PLT
	movl	nexus.trace._Z7dormantv.F6281A48(%rip), %eax
	testl	%eax, %eax
	jne	.LBB5_3
.LBB5_4:
	callq	_Z4stepv
	movl	nexus.trace._Z7dormantv.F6281A48(%rip), %eax
	testl	%eax, %eax
	jne	.LBB5_5
.LBB5_6:
	callq	nexus_resume@PLT
	leaq	_ZZ4mainE20nexus_site_profile35(%rip), %rdi
	leaq	-96(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_profile_enter@GOTPCREL(%rip)
	callq	__cxa_get_globals@PLT
	movl	8(%rax), %r15d
	leaq	_ZZ4mainE18nexus_site_trace36(%rip), %rdi
	leaq	-72(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_enter@GOTPCREL(%rip)
	movl	nexus.trace._Z5failsv.BA43218B(%rip), %eax
	testl	%eax, %eax
	je	.LBB5_8
# %bb.7:
	leaq	nexus.trace._Z5failsv.BA43218B(%rip), %rdi
	leaq	-48(%rbp), %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_enter@GOTPCREL(%rip)
.LBB5_8:
	movl	$4, %edi
	callq	__cxa_allocate_exception@PLT
	movl	$1, (%rax)
.Ltmp6:
	movq	_ZTIi@GOTPCREL(%rip), %rsi
	movq	%rax, %rdi
	xorl	%edx, %edx
	callq	__cxa_throw@PLT
.Ltmp7:
# %bb.9:
.LBB5_3:
	leaq	nexus.trace._Z7dormantv.F6281A48(%rip), %rdi
	leaq	-48(%rbp), %rsi
	movq	%rbp, %rdx
	callq	nexus_trace_enter_cold
	jmp	.LBB5_4
.LBB5_5:
	leaq	nexus.trace._Z7dormantv.F6281A48(%rip), %rdi
	leaq	-48(%rbp), %rsi
	callq	nexus_trace_exit_cold
	jmp	.LBB5_6
.LBB5_10:
.Ltmp8:
	movq	%rdx, %r14
	movq	%rax, %rbx
	movl	nexus.trace._Z5failsv.BA43218B(%rip), %eax
	testl	%eax, %eax
	je	.LBB5_12
# %bb.11:
	leaq	nexus.trace._Z5failsv.BA43218B(%rip), %rdi
	leaq	-48(%rbp), %rsi
	callq	*nexus_trace_throw@GOTPCREL(%rip)
.LBB5_12:
	callq	__cxa_get_globals@PLT
	cmpl	8(%rax), %r15d
	jne	.LBB5_13
# %bb.14:
	movq	nexus_trace_exit@GOTPCREL(%rip), %rax
	jmp	.LBB5_15
.LBB5_13:
	movq	nexus_trace_throw@GOTPCREL(%rip), %rax
.LBB5_15:
	leaq	_ZZ4mainE18nexus_site_trace36(%rip), %rdi
	leaq	-72(%rbp), %rsi
	callq	*%rax
	leaq	_ZZ4mainE20nexus_site_profile35(%rip), %rdi
	leaq	-96(%rbp), %rsi
	callq	*nexus_profile_exit@GOTPCREL(%rip)
	movq	%rbx, %rdi
	cmpl	$1, %r14d
	jne	.LBB5_17
# %bb.16:
	callq	__cxa_begin_catch@PLT
	callq	nexus_flush@PLT
	xorl	%ebx, %ebx
	testl	%eax, %eax
	sete	%bl
	callq	__cxa_end_catch@PLT
	movl	%ebx, %eax
	addq	$72, %rsp
	popq	%rbx
	popq	%r14
	popq	%r15
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.LBB5_17:
	.cfi_def_cfa %rbp, 16
	callq	_Unwind_Resume@PLT
.Lfunc_end5:
	.size	main, .Lfunc_end5-main
	.cfi_endproc
	.section	.gcc_except_table,"a",@progbits
	.p2align	2, 0x0
GCC_except_table5:
.Lexception2:
	.byte	255                             # @LPStart Encoding = omit
	.byte	155                             # @TType Encoding = indirect pcrel sdata4
	.uleb128 .Lttbase0-.Lttbaseref0
.Lttbaseref0:
	.byte	1                               # Call site Encoding = uleb128
	.uleb128 .Lcst_end2-.Lcst_begin2
.Lcst_begin2:
	.uleb128 .Lfunc_begin2-.Lfunc_begin2    # >> Call Site 1 <<
	.uleb128 .Ltmp6-.Lfunc_begin2           #   Call between .Lfunc_begin2 and .Ltmp6
	.byte	0                               #     has no landing pad
	.byte	0                               #   On action: cleanup
	.uleb128 .Ltmp6-.Lfunc_begin2           # >> Call Site 2 <<
	.uleb128 .Ltmp7-.Ltmp6                  #   Call between .Ltmp6 and .Ltmp7
	.uleb128 .Ltmp8-.Lfunc_begin2           #     jumps to .Ltmp8
	.byte	3                               #   On action: 2
	.uleb128 .Ltmp7-.Lfunc_begin2           # >> Call Site 3 <<
	.uleb128 .Lfunc_end5-.Ltmp7             #   Call between .Ltmp7 and .Lfunc_end5
	.byte	0                               #     has no landing pad
	.byte	0                               #   On action: cleanup
.Lcst_end2:
	.byte	0                               # >> Action Record 1 <<
                                        #   Cleanup
	.byte	0                               #   No further actions
	.byte	1                               # >> Action Record 2 <<
                                        #   Catch TypeInfo 1
	.byte	125                             #   Continue to action 1
	.p2align	2, 0x0
                                        # >> Catch TypeInfos <<
.Ltmp9:                                 # TypeInfo 1
	.long	.L_ZTIi.DW.stub-.Ltmp9
.Lttbase0:
	.p2align	2, 0x0
                                        # -- End function
	.section	.text.nexus_trace_enter_cold,"axG",@progbits,nexus_trace_enter_cold,comdat
	.hidden	nexus_trace_enter_cold          # -- Begin function nexus_trace_enter_cold
	.weak	nexus_trace_enter_cold
	.p2align	4, 0x90
	.type	nexus_trace_enter_cold,@function
nexus_trace_enter_cold:                 # @nexus_trace_enter_cold
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r10
	pushq	%r9
	pushq	%r8
	pushq	%rdi
	pushq	%rsi
	pushq	%rdx
	pushq	%rcx
	pushq	%rax
	.cfi_offset %rax, -80
	.cfi_offset %rcx, -72
	.cfi_offset %rdx, -64
	.cfi_offset %rsi, -56
	.cfi_offset %rdi, -48
	.cfi_offset %r8, -40
	.cfi_offset %r9, -32
	.cfi_offset %r10, -24
	callq	*nexus_trace_enter@GOTPCREL(%rip)
	popq	%rax
	popq	%rcx
	popq	%rdx
	popq	%rsi
	popq	%rdi
	popq	%r8
	popq	%r9
	popq	%r10
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end6:
	.size	nexus_trace_enter_cold, .Lfunc_end6-nexus_trace_enter_cold
	.cfi_endproc
                                        # -- End function
	.section	.text.nexus_trace_exit_cold,"axG",@progbits,nexus_trace_exit_cold,comdat
	.hidden	nexus_trace_exit_cold           # -- Begin function nexus_trace_exit_cold
	.weak	nexus_trace_exit_cold
	.p2align	4, 0x90
	.type	nexus_trace_exit_cold,@function
nexus_trace_exit_cold:                  # @nexus_trace_exit_cold
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r10
	pushq	%r9
	pushq	%r8
	pushq	%rdi
	pushq	%rsi
	pushq	%rdx
	pushq	%rcx
	pushq	%rax
	.cfi_offset %rax, -80
	.cfi_offset %rcx, -72
	.cfi_offset %rdx, -64
	.cfi_offset %rsi, -56
	.cfi_offset %rdi, -48
	.cfi_offset %r8, -40
	.cfi_offset %r9, -32
	.cfi_offset %r10, -24
	callq	*nexus_trace_exit@GOTPCREL(%rip)
	popq	%rax
	popq	%rcx
	popq	%rdx
	popq	%rsi
	popq	%rdi
	popq	%r8
	popq	%r9
	popq	%r10
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end7:
	.size	nexus_trace_exit_cold, .Lfunc_end7-nexus_trace_exit_cold
	.cfi_endproc
                                        # -- End function
	.text
	.p2align	4, 0x90                         # -- Begin function _Z6pausesv.resume
	.type	_Z6pausesv.resume,@function
_Z6pausesv.resume:                      # @_Z6pausesv.resume
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r15
	pushq	%r14
	pushq	%rbx
	pushq	%rax
	.cfi_offset %rbx, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	movq	%rdi, %rbx
	leaq	24(%rdi), %r14
	movzbl	18(%rdi), %eax
	cmpb	$1, %al
	jne	.LBB8_3
# %bb.1:
	movl	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %eax
	testl	%eax, %eax
	je	.LBB8_3
# %bb.2:
	leaq	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %rdi
	movq	%r14, %rsi
	movq	%rbp, %rdx
	callq	*nexus_profile_resume@GOTPCREL(%rip)
.LBB8_3:
	leaq	56(%rbx), %r15
	movzbl	19(%rbx), %eax
	cmpb	$1, %al
	jne	.LBB8_6
# %bb.4:
	movl	nexus.trace._Z6pausesv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB8_6
# %bb.5:
	leaq	nexus.trace._Z6pausesv.A0C21FDC(%rip), %rdi
	movq	%r15, %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_resume@GOTPCREL(%rip)
.LBB8_6:
	movzbl	19(%rbx), %eax
	cmpb	$1, %al
	jne	.LBB8_9
# %bb.7:
	movb	$0, 19(%rbx)
	movl	nexus.trace._Z6pausesv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB8_9
# %bb.8:
	leaq	nexus.trace._Z6pausesv.A0C21FDC(%rip), %rdi
	movq	%r15, %rsi
	callq	*nexus_trace_exit@GOTPCREL(%rip)
.LBB8_9:
	movzbl	18(%rbx), %eax
	cmpb	$1, %al
	jne	.LBB8_12
# %bb.10:
	movb	$0, 18(%rbx)
	movl	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %eax
	testl	%eax, %eax
	je	.LBB8_12
# %bb.11:
	leaq	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %rdi
	movq	%r14, %rsi
	callq	*nexus_profile_exit@GOTPCREL(%rip)
.LBB8_12:
	movl	$88, %esi
	movq	%rbx, %rdi
	addq	$8, %rsp
	popq	%rbx
	popq	%r14
	popq	%r15
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	jmp	_ZdlPvm@PLT                     # TAILCALL
.Lfunc_end8:
	.size	_Z6pausesv.resume, .Lfunc_end8-_Z6pausesv.resume
	.cfi_endproc
                                        # -- End function
	.p2align	4, 0x90                         # -- Begin function _Z6pausesv.destroy
	.type	_Z6pausesv.destroy,@function
_Z6pausesv.destroy:                     # @_Z6pausesv.destroy
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r15
	pushq	%r14
	pushq	%rbx
	pushq	%rax
	.cfi_offset %rbx, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	movq	%rdi, %rbx
	leaq	24(%rdi), %r14
	movzbl	18(%rdi), %eax
	cmpb	$1, %al
	jne	.LBB9_3
# %bb.1:
	movl	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %eax
	testl	%eax, %eax
	je	.LBB9_3
# %bb.2:
	leaq	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %rdi
	movq	%r14, %rsi
	movq	%rbp, %rdx
	callq	*nexus_profile_resume@GOTPCREL(%rip)
.LBB9_3:
	leaq	56(%rbx), %r15
	movzbl	19(%rbx), %eax
	cmpb	$1, %al
	jne	.LBB9_6
# %bb.4:
	movl	nexus.trace._Z6pausesv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB9_6
# %bb.5:
	leaq	nexus.trace._Z6pausesv.A0C21FDC(%rip), %rdi
	movq	%r15, %rsi
	movq	%rbp, %rdx
	callq	*nexus_trace_resume@GOTPCREL(%rip)
.LBB9_6:
	movzbl	19(%rbx), %eax
	cmpb	$1, %al
	jne	.LBB9_9
# %bb.7:
	movb	$0, 19(%rbx)
	movl	nexus.trace._Z6pausesv.A0C21FDC(%rip), %eax
	testl	%eax, %eax
	je	.LBB9_9
# %bb.8:
	leaq	nexus.trace._Z6pausesv.A0C21FDC(%rip), %rdi
	movq	%r15, %rsi
	callq	*nexus_trace_exit@GOTPCREL(%rip)
.LBB9_9:
	movzbl	18(%rbx), %eax
	cmpb	$1, %al
	jne	.LBB9_12
# %bb.10:
	movb	$0, 18(%rbx)
	movl	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %eax
	testl	%eax, %eax
	je	.LBB9_12
# %bb.11:
	leaq	nexus.profile._Z6pausesv.8F7CCF2D(%rip), %rdi
	movq	%r14, %rsi
	callq	*nexus_profile_exit@GOTPCREL(%rip)
.LBB9_12:
	movl	$88, %esi
	movq	%rbx, %rdi
	addq	$8, %rsp
	popq	%rbx
	popq	%r14
	popq	%r15
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	jmp	_ZdlPvm@PLT                     # TAILCALL
.Lfunc_end9:
	.size	_Z6pausesv.destroy, .Lfunc_end9-_Z6pausesv.destroy
	.cfi_endproc
                                        # -- End function
	.type	_ZZ4mainE20nexus_site_profile35,@object # @_ZZ4mainE20nexus_site_profile35
	.data
	.p2align	3, 0x0
_ZZ4mainE20nexus_site_profile35:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	2                               # 0x2
	.quad	.L.str.1
	.quad	0
	.quad	.L.str.2
	.quad	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments
	.size	_ZZ4mainE20nexus_site_profile35, 40

	.type	.L.str.1,@object                # @.str.1
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str.1:
	.asciz	"int main()"
	.size	.L.str.1, 11

	.type	.L.str.2,@object                # @.str.2
.L.str.2:
	.asciz	"nexus.pb"
	.size	.L.str.2, 9

	.type	_ZZ4mainE23nexus_arguments_trace36,@object # @_ZZ4mainE23nexus_arguments_trace36
	.section	.rodata,"a",@progbits
	.p2align	3, 0x0
_ZZ4mainE23nexus_arguments_trace36:
	.zero	8
	.size	_ZZ4mainE23nexus_arguments_trace36, 8

	.type	_ZZ4mainE18nexus_site_trace36,@object # @_ZZ4mainE18nexus_site_trace36
	.data
	.p2align	3, 0x0
_ZZ4mainE18nexus_site_trace36:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.L.str.3
	.quad	0
	.quad	0
	.quad	_ZZ4mainE23nexus_arguments_trace36
	.size	_ZZ4mainE18nexus_site_trace36, 40

	.type	.L.str.3,@object                # @.str.3
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str.3:
	.asciz	"block"
	.size	.L.str.3, 6

	.type	.Lnexus.trace._Z4stepv.A0C21FDC.name,@object # @nexus.trace._Z4stepv.A0C21FDC.name
.Lnexus.trace._Z4stepv.A0C21FDC.name:
	.asciz	"step"
	.size	.Lnexus.trace._Z4stepv.A0C21FDC.name, 5

	.type	.Lnexus.trace._Z4stepv.A0C21FDC.symbol,@object # @nexus.trace._Z4stepv.A0C21FDC.symbol
.Lnexus.trace._Z4stepv.A0C21FDC.symbol:
	.asciz	"_Z4stepv"
	.size	.Lnexus.trace._Z4stepv.A0C21FDC.symbol, 9

	.type	nexus.trace._Z4stepv.A0C21FDC,@object # @nexus.trace._Z4stepv.A0C21FDC
	.data
	.p2align	3, 0x0
nexus.trace._Z4stepv.A0C21FDC:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.Lnexus.trace._Z4stepv.A0C21FDC.name
	.quad	.Lnexus.trace._Z4stepv.A0C21FDC.symbol
	.quad	0
	.quad	0
	.size	nexus.trace._Z4stepv.A0C21FDC, 40

	.type	.Lnexus.trace._Z5failsv.BA43218B.name,@object # @nexus.trace._Z5failsv.BA43218B.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.trace._Z5failsv.BA43218B.name:
	.asciz	"fails"
	.size	.Lnexus.trace._Z5failsv.BA43218B.name, 6

	.type	.Lnexus.trace._Z5failsv.BA43218B.symbol,@object # @nexus.trace._Z5failsv.BA43218B.symbol
.Lnexus.trace._Z5failsv.BA43218B.symbol:
	.asciz	"_Z5failsv"
	.size	.Lnexus.trace._Z5failsv.BA43218B.symbol, 10

	.type	.Lnexus.trace._Z5failsv.BA43218B.arguments.0,@object # @nexus.trace._Z5failsv.BA43218B.arguments.0
.Lnexus.trace._Z5failsv.BA43218B.arguments.0:
	.asciz	"emit"
	.size	.Lnexus.trace._Z5failsv.BA43218B.arguments.0, 5

	.type	.Lnexus.trace._Z5failsv.BA43218B.arguments,@object # @nexus.trace._Z5failsv.BA43218B.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3, 0x0
.Lnexus.trace._Z5failsv.BA43218B.arguments:
	.quad	.Lnexus.trace._Z5failsv.BA43218B.arguments.0
	.quad	0
	.size	.Lnexus.trace._Z5failsv.BA43218B.arguments, 16

	.type	nexus.trace._Z5failsv.BA43218B,@object # @nexus.trace._Z5failsv.BA43218B
	.data
	.p2align	3, 0x0
nexus.trace._Z5failsv.BA43218B:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.Lnexus.trace._Z5failsv.BA43218B.name
	.quad	.Lnexus.trace._Z5failsv.BA43218B.symbol
	.quad	0
	.quad	.Lnexus.trace._Z5failsv.BA43218B.arguments
	.size	nexus.trace._Z5failsv.BA43218B, 40

	.type	.Lnexus.trace._Z7dormantv.F6281A48.name,@object # @nexus.trace._Z7dormantv.F6281A48.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.trace._Z7dormantv.F6281A48.name:
	.asciz	"dormant"
	.size	.Lnexus.trace._Z7dormantv.F6281A48.name, 8

	.type	.Lnexus.trace._Z7dormantv.F6281A48.symbol,@object # @nexus.trace._Z7dormantv.F6281A48.symbol
.Lnexus.trace._Z7dormantv.F6281A48.symbol:
	.asciz	"_Z7dormantv"
	.size	.Lnexus.trace._Z7dormantv.F6281A48.symbol, 12

	.type	.Lnexus.trace._Z7dormantv.F6281A48.arguments.0,@object # @nexus.trace._Z7dormantv.F6281A48.arguments.0
.Lnexus.trace._Z7dormantv.F6281A48.arguments.0:
	.asciz	"none"
	.size	.Lnexus.trace._Z7dormantv.F6281A48.arguments.0, 5

	.type	.Lnexus.trace._Z7dormantv.F6281A48.arguments,@object # @nexus.trace._Z7dormantv.F6281A48.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3, 0x0
.Lnexus.trace._Z7dormantv.F6281A48.arguments:
	.quad	.Lnexus.trace._Z7dormantv.F6281A48.arguments.0
	.quad	0
	.size	.Lnexus.trace._Z7dormantv.F6281A48.arguments, 16

	.type	nexus.trace._Z7dormantv.F6281A48,@object # @nexus.trace._Z7dormantv.F6281A48
	.data
	.p2align	3, 0x0
nexus.trace._Z7dormantv.F6281A48:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.Lnexus.trace._Z7dormantv.F6281A48.name
	.quad	.Lnexus.trace._Z7dormantv.F6281A48.symbol
	.quad	0
	.quad	.Lnexus.trace._Z7dormantv.F6281A48.arguments
	.size	nexus.trace._Z7dormantv.F6281A48, 40

	.type	nexus.trace._Z6pausesv.A0C21FDC,@object # @nexus.trace._Z6pausesv.A0C21FDC
	.p2align	3, 0x0
nexus.trace._Z6pausesv.A0C21FDC:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	1                               # 0x1
	.quad	.Lnexus.profile._Z6pausesv.8F7CCF2D.name
	.quad	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol
	.quad	0
	.quad	0
	.size	nexus.trace._Z6pausesv.A0C21FDC, 40

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.name,@object # @nexus.profile._Z6pausesv.8F7CCF2D.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.profile._Z6pausesv.8F7CCF2D.name:
	.asciz	"pauses"
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.name, 7

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol,@object # @nexus.profile._Z6pausesv.8F7CCF2D.symbol
.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol:
	.asciz	"_Z6pausesv"
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol, 11

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.file,@object # @nexus.profile._Z6pausesv.8F7CCF2D.file
.Lnexus.profile._Z6pausesv.8F7CCF2D.file:
	.asciz	"pauses.pb"
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.file, 10

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments,@object # @nexus.profile._Z6pausesv.8F7CCF2D.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	4, 0x0
.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments:
	.quad	.Lnexus.profile._Z4workv.9502A0BA.arguments.0
	.quad	0
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments, 16

	.type	nexus.profile._Z6pausesv.8F7CCF2D,@object # @nexus.profile._Z6pausesv.8F7CCF2D
	.data
	.p2align	3, 0x0
nexus.profile._Z6pausesv.8F7CCF2D:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	1                               # 0x1
	.quad	.Lnexus.profile._Z6pausesv.8F7CCF2D.name
	.quad	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol
	.quad	.Lnexus.profile._Z6pausesv.8F7CCF2D.file
	.quad	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments
	.size	nexus.profile._Z6pausesv.8F7CCF2D, 40

	.type	.Lnexus.profile._Z4workv.9502A0BA.name,@object # @nexus.profile._Z4workv.9502A0BA.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.profile._Z4workv.9502A0BA.name:
	.asciz	"work"
	.size	.Lnexus.profile._Z4workv.9502A0BA.name, 5

	.type	.Lnexus.profile._Z4workv.9502A0BA.symbol,@object # @nexus.profile._Z4workv.9502A0BA.symbol
.Lnexus.profile._Z4workv.9502A0BA.symbol:
	.asciz	"_Z4workv"
	.size	.Lnexus.profile._Z4workv.9502A0BA.symbol, 9

	.type	.Lnexus.profile._Z4workv.9502A0BA.arguments.0,@object # @nexus.profile._Z4workv.9502A0BA.arguments.0
.Lnexus.profile._Z4workv.9502A0BA.arguments.0:
	.asciz	"work.pb"
	.size	.Lnexus.profile._Z4workv.9502A0BA.arguments.0, 8

	.type	.Lnexus.profile._Z4workv.9502A0BA.arguments.1,@object # @nexus.profile._Z4workv.9502A0BA.arguments.1
.Lnexus.profile._Z4workv.9502A0BA.arguments.1:
	.asciz	"threads=caller"
	.size	.Lnexus.profile._Z4workv.9502A0BA.arguments.1, 15

	.type	.Lnexus.profile._Z4workv.9502A0BA.arguments,@object # @nexus.profile._Z4workv.9502A0BA.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	4, 0x0
.Lnexus.profile._Z4workv.9502A0BA.arguments:
	.quad	.Lnexus.profile._Z4workv.9502A0BA.arguments.0
	.quad	.Lnexus.profile._Z4workv.9502A0BA.arguments.1
	.quad	0
	.size	.Lnexus.profile._Z4workv.9502A0BA.arguments, 24

	.type	nexus.profile._Z4workv.9502A0BA,@object # @nexus.profile._Z4workv.9502A0BA
	.data
	.p2align	3, 0x0
nexus.profile._Z4workv.9502A0BA:
	.long	1                               # 0x1
	.short	1                               # 0x1
	.short	0                               # 0x0
	.quad	.Lnexus.profile._Z4workv.9502A0BA.name
	.quad	.Lnexus.profile._Z4workv.9502A0BA.symbol
	.quad	.Lnexus.profile._Z4workv.9502A0BA.arguments.0
	.quad	.Lnexus.profile._Z4workv.9502A0BA.arguments
	.size	nexus.profile._Z4workv.9502A0BA, 40

	.section	".linker-options","e",@llvm_linker_options
	.data
	.p2align	3, 0x0
.L_ZTIi.DW.stub:
	.quad	_ZTIi
	.hidden	DW.ref.__gxx_personality_v0
	.weak	DW.ref.__gxx_personality_v0
	.section	.data.DW.ref.__gxx_personality_v0,"awG",@progbits,DW.ref.__gxx_personality_v0,comdat
	.p2align	3, 0x0
	.type	DW.ref.__gxx_personality_v0,@object
	.size	DW.ref.__gxx_personality_v0, 8
DW.ref.__gxx_personality_v0:
	.quad	__gxx_personality_v0
	.ident	"Debian clang version 19.1.7 (3~deb12u1)"
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym _Z4stepv
	.addrsig_sym __gxx_personality_v0
	.addrsig_sym _Z6pausesv.resume
	.addrsig_sym _Z6pausesv.destroy
	.addrsig_sym _Unwind_Resume
	.addrsig_sym _ZTIi
	.addrsig_sym _ZZ4mainE20nexus_site_profile35
	.addrsig_sym _ZZ4mainE23nexus_arguments_trace36
	.addrsig_sym _ZZ4mainE18nexus_site_trace36
	.addrsig_sym nexus.trace._Z4stepv.A0C21FDC
	.addrsig_sym nexus.trace._Z5failsv.BA43218B
	.addrsig_sym nexus.trace._Z7dormantv.F6281A48
	.addrsig_sym nexus.trace._Z6pausesv.A0C21FDC
	.addrsig_sym .Lnexus.profile._Z6pausesv.8F7CCF2D.arguments
	.addrsig_sym nexus.profile._Z6pausesv.8F7CCF2D
	.addrsig_sym nexus.profile._Z4workv.9502A0BA
