	.text
	.file	"program.cpp"
	.globl	_Z4stepv                        // -- Begin function _Z4stepv
	.p2align	2
	.type	_Z4stepv,@function
_Z4stepv:                               // @_Z4stepv
	.cfi_startproc
// %bb.0:
	sub	sp, sp, #64
	.cfi_def_cfa_offset 64
	stp	x29, x30, [sp, #32]             // 16-byte Folded Spill
	str	x19, [sp, #48]                  // 8-byte Folded Spill
	add	x29, sp, #32
	.cfi_def_cfa w29, 32
	.cfi_offset w19, -16
	.cfi_offset w30, -24
	.cfi_offset w29, -32
	adrp	x19, nexus.trace._Z4stepv.A0C21FDC
	ldr	w8, [x19, :lo12:nexus.trace._Z4stepv.A0C21FDC]
	cbz	w8, .LBB0_2
// %bb.1:
	adrp	x8, :got:nexus_trace_enter
	adrp	x0, nexus.trace._Z4stepv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z4stepv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_enter]
	add	x1, sp, #8
	mov	x2, x29
	blr	x8
.LBB0_2:
	mov	w8, #23040                      // =0x5a00
	movk	w8, #610, lsl #16
.LBB0_3:                                // =>This Inner Loop Header: Depth=1
	subs	x8, x8, #1
	//APP
	//NO_APP
	b.ne	.LBB0_3
// %bb.4:
	ldr	w8, [x19, :lo12:nexus.trace._Z4stepv.A0C21FDC]
	cbz	w8, .LBB0_6
// %bb.5:
	adrp	x8, :got:nexus_trace_exit
	adrp	x0, nexus.trace._Z4stepv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z4stepv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_exit]
	add	x1, sp, #8
	blr	x8
.LBB0_6:
	.cfi_def_cfa wsp, 64
	ldp	x29, x30, [sp, #32]             // 16-byte Folded Reload
	ldr	x19, [sp, #48]                  // 8-byte Folded Reload
	add	sp, sp, #64
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w30
	.cfi_restore w29
	ret
.Lfunc_end0:
	.size	_Z4stepv, .Lfunc_end0-_Z4stepv
	.cfi_endproc
                                        // -- End function
	.globl	_Z5failsv                       // -- Begin function _Z5failsv
	.p2align	2
	.type	_Z5failsv,@function
_Z5failsv:                              // @_Z5failsv
.Lfunc_begin0:
	.cfi_startproc
	.cfi_personality 156, DW.ref.__gxx_personality_v0
	.cfi_lsda 28, .Lexception0
// %bb.0:
	sub	sp, sp, #64
	.cfi_def_cfa_offset 64
	stp	x29, x30, [sp, #32]             // 16-byte Folded Spill
	str	x19, [sp, #48]                  // 8-byte Folded Spill
	add	x29, sp, #32
	.cfi_def_cfa w29, 32
	.cfi_offset w19, -16
	.cfi_offset w30, -24
	.cfi_offset w29, -32
	adrp	x19, nexus.trace._Z5failsv.BA43218B
	ldr	w8, [x19, :lo12:nexus.trace._Z5failsv.BA43218B]
	cbz	w8, .LBB1_2
// %bb.1:
	adrp	x8, :got:nexus_trace_enter
	adrp	x0, nexus.trace._Z5failsv.BA43218B
	add	x0, x0, :lo12:nexus.trace._Z5failsv.BA43218B
	ldr	x8, [x8, :got_lo12:nexus_trace_enter]
	add	x1, sp, #8
	mov	x2, x29
	blr	x8
.LBB1_2:
	mov	w0, #4                          // =0x4
	bl	__cxa_allocate_exception
	mov	w8, #1                          // =0x1
	str	w8, [x0]
.Ltmp0:
	adrp	x1, :got:_ZTIi
	mov	x2, xzr
	ldr	x1, [x1, :got_lo12:_ZTIi]
	bl	__cxa_throw
.Ltmp1:
// %bb.3:
.LBB1_4:
.Ltmp2:
	ldr	w8, [x19, :lo12:nexus.trace._Z5failsv.BA43218B]
	mov	x19, x0
	cbz	w8, .LBB1_6
// %bb.5:
	adrp	x8, :got:nexus_trace_throw
	adrp	x0, nexus.trace._Z5failsv.BA43218B
	add	x0, x0, :lo12:nexus.trace._Z5failsv.BA43218B
	ldr	x8, [x8, :got_lo12:nexus_trace_throw]
	add	x1, sp, #8
	blr	x8
.LBB1_6:
	mov	x0, x19
	bl	_Unwind_Resume
.Lfunc_end1:
	.size	_Z5failsv, .Lfunc_end1-_Z5failsv
	.cfi_endproc
	.section	.gcc_except_table,"a",@progbits
	.p2align	2, 0x0
GCC_except_table1:
.Lexception0:
	.byte	255                             // @LPStart Encoding = omit
	.byte	255                             // @TType Encoding = omit
	.byte	1                               // Call site Encoding = uleb128
	.uleb128 .Lcst_end0-.Lcst_begin0
.Lcst_begin0:
	.uleb128 .Lfunc_begin0-.Lfunc_begin0    // >> Call Site 1 <<
	.uleb128 .Ltmp0-.Lfunc_begin0           //   Call between .Lfunc_begin0 and .Ltmp0
	.byte	0                               //     has no landing pad
	.byte	0                               //   On action: cleanup
	.uleb128 .Ltmp0-.Lfunc_begin0           // >> Call Site 2 <<
	.uleb128 .Ltmp1-.Ltmp0                  //   Call between .Ltmp0 and .Ltmp1
	.uleb128 .Ltmp2-.Lfunc_begin0           //     jumps to .Ltmp2
	.byte	0                               //   On action: cleanup
	.uleb128 .Ltmp1-.Lfunc_begin0           // >> Call Site 3 <<
	.uleb128 .Lfunc_end1-.Ltmp1             //   Call between .Ltmp1 and .Lfunc_end1
	.byte	0                               //     has no landing pad
	.byte	0                               //   On action: cleanup
.Lcst_end0:
	.p2align	2, 0x0
                                        // -- End function
	.text
	.globl	_Z7dormantv                     // -- Begin function _Z7dormantv
	.p2align	2
	.type	_Z7dormantv,@function
_Z7dormantv:                            // @_Z7dormantv
	.cfi_startproc
// %bb.0:
	sub	sp, sp, #64
	.cfi_def_cfa_offset 64
	stp	x29, x30, [sp, #32]             // 16-byte Folded Spill
	str	x19, [sp, #48]                  // 8-byte Folded Spill
	add	x29, sp, #32
	.cfi_def_cfa w29, 32
	.cfi_offset w19, -16
	.cfi_offset w30, -24
	.cfi_offset w29, -32
	.cfi_remember_state
	adrp	x19, nexus.trace._Z7dormantv.F6281A48
	ldr	w8, [x19, :lo12:nexus.trace._Z7dormantv.F6281A48]
	cbnz	w8, .LBB2_3
.LBB2_1:
	bl	_Z4stepv
	ldr	w8, [x19, :lo12:nexus.trace._Z7dormantv.F6281A48]
	cbnz	w8, .LBB2_4
.LBB2_2:
	.cfi_def_cfa wsp, 64
	ldp	x29, x30, [sp, #32]             // 16-byte Folded Reload
	ldr	x19, [sp, #48]                  // 8-byte Folded Reload
	add	sp, sp, #64
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w30
	.cfi_restore w29
	ret
.LBB2_3:
	.cfi_restore_state
	adrp	x0, nexus.trace._Z7dormantv.F6281A48
	add	x0, x0, :lo12:nexus.trace._Z7dormantv.F6281A48
	add	x1, sp, #8
	mov	x2, x29
	bl	nexus_trace_enter_cold
	b	.LBB2_1
.LBB2_4:
	adrp	x0, nexus.trace._Z7dormantv.F6281A48
	add	x0, x0, :lo12:nexus.trace._Z7dormantv.F6281A48
	add	x1, sp, #8
	bl	nexus_trace_exit_cold
	b	.LBB2_2
.Lfunc_end2:
	.size	_Z7dormantv, .Lfunc_end2-_Z7dormantv
	.cfi_endproc
                                        // -- End function
	.globl	_Z6pausesv                      // -- Begin function _Z6pausesv
	.p2align	2
	.type	_Z6pausesv,@function
_Z6pausesv:                             // @_Z6pausesv
	.cfi_startproc
// %bb.0:
	stp	x29, x30, [sp, #-48]!           // 16-byte Folded Spill
	.cfi_def_cfa_offset 48
	str	x21, [sp, #16]                  // 8-byte Folded Spill
	stp	x20, x19, [sp, #32]             // 16-byte Folded Spill
	mov	x29, sp
	.cfi_def_cfa w29, 48
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -32
	.cfi_offset w30, -40
	.cfi_offset w29, -48
	mov	w0, #88                         // =0x58
	bl	_Znwm
	adrp	x8, _Z6pausesv.resume
	add	x8, x8, :lo12:_Z6pausesv.resume
	adrp	x9, _Z6pausesv.destroy
	add	x9, x9, :lo12:_Z6pausesv.destroy
	mov	w21, #1                         // =0x1
	adrp	x20, nexus.profile._Z6pausesv.8F7CCF2D
	stp	x8, x9, [x0]
	mov	x19, x0
	strb	w21, [x0, #18]
	ldr	w8, [x20, :lo12:nexus.profile._Z6pausesv.8F7CCF2D]
	cbz	w8, .LBB3_2
// %bb.1:
	adrp	x8, :got:nexus_profile_enter
	adrp	x0, nexus.profile._Z6pausesv.8F7CCF2D
	add	x0, x0, :lo12:nexus.profile._Z6pausesv.8F7CCF2D
	ldr	x8, [x8, :got_lo12:nexus_profile_enter]
	add	x1, x19, #24
	mov	x2, x29
	blr	x8
.LBB3_2:
	strb	w21, [x19, #19]
	adrp	x21, nexus.trace._Z6pausesv.A0C21FDC
	ldr	w8, [x21, :lo12:nexus.trace._Z6pausesv.A0C21FDC]
	cbz	w8, .LBB3_4
// %bb.3:
	adrp	x8, :got:nexus_trace_enter
	adrp	x0, nexus.trace._Z6pausesv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z6pausesv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_enter]
	add	x1, x19, #56
	mov	x2, x29
	blr	x8
.LBB3_4:
	ldr	w8, [x21, :lo12:nexus.trace._Z6pausesv.A0C21FDC]
	cbz	w8, .LBB3_6
// %bb.5:
	adrp	x8, :got:nexus_trace_suspend
	adrp	x0, nexus.trace._Z6pausesv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z6pausesv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_suspend]
	add	x1, x19, #56
	blr	x8
.LBB3_6:
	ldr	w8, [x20, :lo12:nexus.profile._Z6pausesv.8F7CCF2D]
	cbz	w8, .LBB3_8
// %bb.7:
	adrp	x8, :got:nexus_profile_suspend
	adrp	x0, nexus.profile._Z6pausesv.8F7CCF2D
	add	x0, x0, :lo12:nexus.profile._Z6pausesv.8F7CCF2D
	ldr	x8, [x8, :got_lo12:nexus_profile_suspend]
	add	x1, x19, #24
	blr	x8
.LBB3_8:
	mov	x0, x19
	strb	wzr, [x19, #17]
	.cfi_def_cfa wsp, 48
	ldp	x20, x19, [sp, #32]             // 16-byte Folded Reload
	ldr	x21, [sp, #16]                  // 8-byte Folded Reload
	ldp	x29, x30, [sp], #48             // 16-byte Folded Reload
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w30
	.cfi_restore w29
	ret
.Lfunc_end3:
	.size	_Z6pausesv, .Lfunc_end3-_Z6pausesv
	.cfi_endproc
                                        // -- End function
	.globl	_Z4workv                        // -- Begin function _Z4workv
	.p2align	2
	.type	_Z4workv,@function
_Z4workv:                               // @_Z4workv
.Lfunc_begin1:
	.cfi_startproc
	.cfi_personality 156, DW.ref.__gxx_personality_v0
	.cfi_lsda 28, .Lexception1
// %bb.0:
	sub	sp, sp, #304
	.cfi_def_cfa_offset 304
	stp	x29, x30, [sp, #256]            // 16-byte Folded Spill
	stp	x28, x21, [sp, #272]            // 16-byte Folded Spill
	stp	x20, x19, [sp, #288]            // 16-byte Folded Spill
	add	x29, sp, #256
	.cfi_def_cfa w29, 48
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -24
	.cfi_offset w28, -32
	.cfi_offset w30, -40
	.cfi_offset w29, -48
	.cfi_remember_state
	adrp	x19, nexus.profile._Z4workv.9502A0BA
	sub	x20, x29, #112
	ldr	w8, [x19, :lo12:nexus.profile._Z4workv.9502A0BA]
	cbz	w8, .LBB4_2
// %bb.1:
	adrp	x8, :got:nexus_profile_enter
	adrp	x0, nexus.profile._Z4workv.9502A0BA
	add	x0, x0, :lo12:nexus.profile._Z4workv.9502A0BA
	ldr	x8, [x8, :got_lo12:nexus_profile_enter]
	add	x1, sp, #120
	mov	x2, x29
	blr	x8
.LBB4_2:
	movi	v0.2d, #0000000000000000
	add	x21, sp, #8
	adrp	x8, _Z4stepv
	add	x8, x8, :lo12:_Z4stepv
	add	x0, x21, #8
	str	wzr, [sp, #48]
	str	x8, [sp, #8]
	stur	q0, [sp, #56]
	stur	q0, [sp, #72]
	stur	q0, [sp, #88]
	stur	q0, [sp, #104]
	stp	q0, q0, [sp, #16]
	bl	nexus_context_capture
	movi	v0.2d, #0000000000000000
	add	x0, x21, #8
	sub	x1, x29, #112
	stur	wzr, [x29, #-80]
	stur	q0, [x20, #88]
	stur	q0, [x20, #72]
	stur	q0, [x20, #56]
	stur	q0, [x20, #40]
	stp	q0, q0, [x20]
	bl	nexus_context_switch
	ldr	x8, [sp, #8]
.Ltmp3:
	blr	x8
.Ltmp4:
// %bb.3:
	sub	x0, x29, #112
	mov	x1, xzr
	bl	nexus_context_switch
	ldr	w8, [x19, :lo12:nexus.profile._Z4workv.9502A0BA]
	cbz	w8, .LBB4_5
// %bb.4:
	adrp	x8, :got:nexus_profile_exit
	adrp	x0, nexus.profile._Z4workv.9502A0BA
	add	x0, x0, :lo12:nexus.profile._Z4workv.9502A0BA
	ldr	x8, [x8, :got_lo12:nexus_profile_exit]
	add	x1, sp, #120
	blr	x8
.LBB4_5:
	.cfi_def_cfa wsp, 304
	ldp	x20, x19, [sp, #288]            // 16-byte Folded Reload
	ldp	x28, x21, [sp, #272]            // 16-byte Folded Reload
	ldp	x29, x30, [sp, #256]            // 16-byte Folded Reload
	add	sp, sp, #304
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w28
	.cfi_restore w30
	.cfi_restore w29
	ret
.LBB4_6:
	.cfi_restore_state
.Ltmp5:
	mov	x20, x19
	mov	x19, x0
	sub	x0, x29, #112
	mov	x1, xzr
	bl	nexus_context_switch
	ldr	w8, [x20, :lo12:nexus.profile._Z4workv.9502A0BA]
	cbz	w8, .LBB4_8
// %bb.7:
	adrp	x8, :got:nexus_profile_exit
	adrp	x0, nexus.profile._Z4workv.9502A0BA
	add	x0, x0, :lo12:nexus.profile._Z4workv.9502A0BA
	ldr	x8, [x8, :got_lo12:nexus_profile_exit]
	add	x1, sp, #120
	blr	x8
.LBB4_8:
	mov	x0, x19
	bl	_Unwind_Resume
.Lfunc_end4:
	.size	_Z4workv, .Lfunc_end4-_Z4workv
	.cfi_endproc
	.section	.gcc_except_table,"a",@progbits
	.p2align	2, 0x0
GCC_except_table4:
.Lexception1:
	.byte	255                             // @LPStart Encoding = omit
	.byte	255                             // @TType Encoding = omit
	.byte	1                               // Call site Encoding = uleb128
	.uleb128 .Lcst_end1-.Lcst_begin1
.Lcst_begin1:
	.uleb128 .Lfunc_begin1-.Lfunc_begin1    // >> Call Site 1 <<
	.uleb128 .Ltmp3-.Lfunc_begin1           //   Call between .Lfunc_begin1 and .Ltmp3
	.byte	0                               //     has no landing pad
	.byte	0                               //   On action: cleanup
	.uleb128 .Ltmp3-.Lfunc_begin1           // >> Call Site 2 <<
	.uleb128 .Ltmp4-.Ltmp3                  //   Call between .Ltmp3 and .Ltmp4
	.uleb128 .Ltmp5-.Lfunc_begin1           //     jumps to .Ltmp5
	.byte	0                               //   On action: cleanup
	.uleb128 .Ltmp4-.Lfunc_begin1           // >> Call Site 3 <<
	.uleb128 .Lfunc_end4-.Ltmp4             //   Call between .Ltmp4 and .Lfunc_end4
	.byte	0                               //     has no landing pad
	.byte	0                               //   On action: cleanup
.Lcst_end1:
	.p2align	2, 0x0
                                        // -- End function
	.text
	.globl	main                            // -- Begin function main
	.p2align	2
	.type	main,@function
main:                                   // @main
.Lfunc_begin2:
	.cfi_startproc
	.cfi_personality 156, DW.ref.__gxx_personality_v0
	.cfi_lsda 28, .Lexception2
// %bb.0:
	sub	sp, sp, #128
	.cfi_def_cfa_offset 128
	stp	x29, x30, [sp, #80]             // 16-byte Folded Spill
	stp	x22, x21, [sp, #96]             // 16-byte Folded Spill
	stp	x20, x19, [sp, #112]            // 16-byte Folded Spill
	add	x29, sp, #80
	.cfi_def_cfa w29, 48
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -24
	.cfi_offset w22, -32
	.cfi_offset w30, -40
	.cfi_offset w29, -48
	.cfi_remember_state
	mov	w19, #3                         // =0x3
.LBB5_1:                                // =>This Inner Loop Header: Depth=1
	bl	_Z4workv
	subs	w19, w19, #1
	b.ne	.LBB5_1
// %bb.2:
	bl	_Z6pausesv
	ldr	x8, [x0]
	blr	x8
	bl	nexus_pause
	adrp	x19, nexus.trace._Z7dormantv.F6281A48
	ldr	w8, [x19, :lo12:nexus.trace._Z7dormantv.F6281A48]
	cbnz	w8, .LBB5_8
.LBB5_3:
	bl	_Z4stepv
	ldr	w8, [x19, :lo12:nexus.trace._Z7dormantv.F6281A48]
	cbnz	w8, .LBB5_9
.LBB5_4:
	bl	nexus_resume
	adrp	x8, :got:nexus_profile_enter
	adrp	x0, _ZZ4mainE20nexus_site_profile35
	add	x0, x0, :lo12:_ZZ4mainE20nexus_site_profile35
	ldr	x8, [x8, :got_lo12:nexus_profile_enter]
	add	x1, sp, #32
	mov	x2, x29
	blr	x8
	bl	__cxa_get_globals
	adrp	x20, :got:nexus_trace_enter
	ldr	w21, [x0, #8]
	adrp	x0, _ZZ4mainE18nexus_site_trace36
	add	x0, x0, :lo12:_ZZ4mainE18nexus_site_trace36
	ldr	x20, [x20, :got_lo12:nexus_trace_enter]
	add	x1, sp, #8
	mov	x2, x29
	blr	x20
	adrp	x19, nexus.trace._Z5failsv.BA43218B
	ldr	w8, [x19, :lo12:nexus.trace._Z5failsv.BA43218B]
	cbz	w8, .LBB5_6
// %bb.5:
	adrp	x0, nexus.trace._Z5failsv.BA43218B
	add	x0, x0, :lo12:nexus.trace._Z5failsv.BA43218B
	sub	x1, x29, #24
	mov	x2, x29
	blr	x20
.LBB5_6:
	mov	w0, #4                          // =0x4
	bl	__cxa_allocate_exception
	mov	w8, #1                          // =0x1
	str	w8, [x0]
.Ltmp6:
	adrp	x1, :got:_ZTIi
	mov	x2, xzr
	ldr	x1, [x1, :got_lo12:_ZTIi]
	bl	__cxa_throw
.Ltmp7:
// %bb.7:
.LBB5_8:
	adrp	x0, nexus.trace._Z7dormantv.F6281A48
	add	x0, x0, :lo12:nexus.trace._Z7dormantv.F6281A48
	sub	x1, x29, #24
	mov	x2, x29
	bl	nexus_trace_enter_cold
	b	.LBB5_3
.LBB5_9:
	adrp	x0, nexus.trace._Z7dormantv.F6281A48
	add	x0, x0, :lo12:nexus.trace._Z7dormantv.F6281A48
	sub	x1, x29, #24
	bl	nexus_trace_exit_cold
	b	.LBB5_4
.LBB5_10:
.Ltmp8:
	adrp	x22, :got:nexus_trace_throw
	ldr	w8, [x19, :lo12:nexus.trace._Z5failsv.BA43218B]
	mov	x20, x1
	ldr	x22, [x22, :got_lo12:nexus_trace_throw]
	mov	x19, x0
	cbz	w8, .LBB5_12
// %bb.11:
	adrp	x0, nexus.trace._Z5failsv.BA43218B
	add	x0, x0, :lo12:nexus.trace._Z5failsv.BA43218B
	sub	x1, x29, #24
	blr	x22
.LBB5_12:
	bl	__cxa_get_globals
	ldr	w8, [x0, #8]
	adrp	x9, :got:nexus_trace_exit
	adrp	x0, _ZZ4mainE18nexus_site_trace36
	add	x0, x0, :lo12:_ZZ4mainE18nexus_site_trace36
	ldr	x9, [x9, :got_lo12:nexus_trace_exit]
	add	x1, sp, #8
	cmp	w21, w8
	csel	x8, x9, x22, eq
	blr	x8
	adrp	x8, :got:nexus_profile_exit
	adrp	x0, _ZZ4mainE20nexus_site_profile35
	add	x0, x0, :lo12:_ZZ4mainE20nexus_site_profile35
	ldr	x8, [x8, :got_lo12:nexus_profile_exit]
	add	x1, sp, #32
	blr	x8
	mov	x0, x19
	cmp	w20, #1
	b.ne	.LBB5_14
// %bb.13:
	bl	__cxa_begin_catch
	bl	nexus_flush
	cmp	w0, #0
	cset	w19, eq
	bl	__cxa_end_catch
	mov	w0, w19
	.cfi_def_cfa wsp, 128
	ldp	x20, x19, [sp, #112]            // 16-byte Folded Reload
	ldp	x22, x21, [sp, #96]             // 16-byte Folded Reload
	ldp	x29, x30, [sp, #80]             // 16-byte Folded Reload
	add	sp, sp, #128
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w22
	.cfi_restore w30
	.cfi_restore w29
	ret
.LBB5_14:
	.cfi_restore_state
	bl	_Unwind_Resume
.Lfunc_end5:
	.size	main, .Lfunc_end5-main
	.cfi_endproc
	.section	.gcc_except_table,"a",@progbits
	.p2align	2, 0x0
GCC_except_table5:
.Lexception2:
	.byte	255                             // @LPStart Encoding = omit
	.byte	156                             // @TType Encoding = indirect pcrel sdata8
	.uleb128 .Lttbase0-.Lttbaseref0
.Lttbaseref0:
	.byte	1                               // Call site Encoding = uleb128
	.uleb128 .Lcst_end2-.Lcst_begin2
.Lcst_begin2:
	.uleb128 .Lfunc_begin2-.Lfunc_begin2    // >> Call Site 1 <<
	.uleb128 .Ltmp6-.Lfunc_begin2           //   Call between .Lfunc_begin2 and .Ltmp6
	.byte	0                               //     has no landing pad
	.byte	0                               //   On action: cleanup
	.uleb128 .Ltmp6-.Lfunc_begin2           // >> Call Site 2 <<
	.uleb128 .Ltmp7-.Ltmp6                  //   Call between .Ltmp6 and .Ltmp7
	.uleb128 .Ltmp8-.Lfunc_begin2           //     jumps to .Ltmp8
	.byte	3                               //   On action: 2
	.uleb128 .Ltmp7-.Lfunc_begin2           // >> Call Site 3 <<
	.uleb128 .Lfunc_end5-.Ltmp7             //   Call between .Ltmp7 and .Lfunc_end5
	.byte	0                               //     has no landing pad
	.byte	0                               //   On action: cleanup
.Lcst_end2:
	.byte	0                               // >> Action Record 1 <<
                                        //   Cleanup
	.byte	0                               //   No further actions
	.byte	1                               // >> Action Record 2 <<
                                        //   Catch TypeInfo 1
	.byte	125                             //   Continue to action 1
	.p2align	2, 0x0
                                        // >> Catch TypeInfos <<
.Ltmp9:                                 // TypeInfo 1
	.xword	.L_ZTIi.DW.stub-.Ltmp9
.Lttbase0:
	.p2align	2, 0x0
                                        // -- End function
	.section	.text.nexus_trace_enter_cold,"axG",@progbits,nexus_trace_enter_cold,comdat
	.hidden	nexus_trace_enter_cold          // -- Begin function nexus_trace_enter_cold
	.weak	nexus_trace_enter_cold
	.p2align	2
	.type	nexus_trace_enter_cold,@function
nexus_trace_enter_cold:                 // @nexus_trace_enter_cold
	.cfi_startproc
// %bb.0:
	str	x15, [sp, #-80]!                // 8-byte Folded Spill
	.cfi_def_cfa_offset 80
	stp	x14, x13, [sp, #16]             // 16-byte Folded Spill
	stp	x12, x11, [sp, #32]             // 16-byte Folded Spill
	stp	x10, x9, [sp, #48]              // 16-byte Folded Spill
	stp	x29, x30, [sp, #64]             // 16-byte Folded Spill
	add	x29, sp, #64
	.cfi_def_cfa w29, 16
	.cfi_offset w30, -8
	.cfi_offset w29, -16
	.cfi_offset w9, -24
	.cfi_offset w10, -32
	.cfi_offset w11, -40
	.cfi_offset w12, -48
	.cfi_offset w13, -56
	.cfi_offset w14, -64
	.cfi_offset w15, -80
	adrp	x8, :got:nexus_trace_enter
	ldr	x8, [x8, :got_lo12:nexus_trace_enter]
	blr	x8
	.cfi_def_cfa wsp, 80
	ldp	x29, x30, [sp, #64]             // 16-byte Folded Reload
	ldp	x10, x9, [sp, #48]              // 16-byte Folded Reload
	ldp	x12, x11, [sp, #32]             // 16-byte Folded Reload
	ldp	x14, x13, [sp, #16]             // 16-byte Folded Reload
	ldr	x15, [sp], #80                  // 8-byte Folded Reload
	.cfi_def_cfa_offset 0
	.cfi_restore w30
	.cfi_restore w29
	.cfi_restore w9
	.cfi_restore w10
	.cfi_restore w11
	.cfi_restore w12
	.cfi_restore w13
	.cfi_restore w14
	.cfi_restore w15
	ret
.Lfunc_end6:
	.size	nexus_trace_enter_cold, .Lfunc_end6-nexus_trace_enter_cold
	.cfi_endproc
                                        // -- End function
	.section	.text.nexus_trace_exit_cold,"axG",@progbits,nexus_trace_exit_cold,comdat
	.hidden	nexus_trace_exit_cold           // -- Begin function nexus_trace_exit_cold
	.weak	nexus_trace_exit_cold
	.p2align	2
	.type	nexus_trace_exit_cold,@function
nexus_trace_exit_cold:                  // @nexus_trace_exit_cold
	.cfi_startproc
// %bb.0:
	str	x15, [sp, #-80]!                // 8-byte Folded Spill
	.cfi_def_cfa_offset 80
	stp	x14, x13, [sp, #16]             // 16-byte Folded Spill
	stp	x12, x11, [sp, #32]             // 16-byte Folded Spill
	stp	x10, x9, [sp, #48]              // 16-byte Folded Spill
	stp	x29, x30, [sp, #64]             // 16-byte Folded Spill
	add	x29, sp, #64
	.cfi_def_cfa w29, 16
	.cfi_offset w30, -8
	.cfi_offset w29, -16
	.cfi_offset w9, -24
	.cfi_offset w10, -32
	.cfi_offset w11, -40
	.cfi_offset w12, -48
	.cfi_offset w13, -56
	.cfi_offset w14, -64
	.cfi_offset w15, -80
	adrp	x8, :got:nexus_trace_exit
	ldr	x8, [x8, :got_lo12:nexus_trace_exit]
	blr	x8
	.cfi_def_cfa wsp, 80
	ldp	x29, x30, [sp, #64]             // 16-byte Folded Reload
	ldp	x10, x9, [sp, #48]              // 16-byte Folded Reload
	ldp	x12, x11, [sp, #32]             // 16-byte Folded Reload
	ldp	x14, x13, [sp, #16]             // 16-byte Folded Reload
	ldr	x15, [sp], #80                  // 8-byte Folded Reload
	.cfi_def_cfa_offset 0
	.cfi_restore w30
	.cfi_restore w29
	.cfi_restore w9
	.cfi_restore w10
	.cfi_restore w11
	.cfi_restore w12
	.cfi_restore w13
	.cfi_restore w14
	.cfi_restore w15
	ret
.Lfunc_end7:
	.size	nexus_trace_exit_cold, .Lfunc_end7-nexus_trace_exit_cold
	.cfi_endproc
                                        // -- End function
	.text
	.p2align	2                               // -- Begin function _Z6pausesv.resume
	.type	_Z6pausesv.resume,@function
_Z6pausesv.resume:                      // @_Z6pausesv.resume
	.cfi_startproc
// %bb.0:
	stp	x29, x30, [sp, #-48]!           // 16-byte Folded Spill
	.cfi_def_cfa_offset 48
	str	x21, [sp, #16]                  // 8-byte Folded Spill
	stp	x20, x19, [sp, #32]             // 16-byte Folded Spill
	mov	x29, sp
	.cfi_def_cfa w29, 48
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -32
	.cfi_offset w30, -40
	.cfi_offset w29, -48
	ldrb	w8, [x0, #18]
	mov	x19, x0
	adrp	x20, nexus.profile._Z6pausesv.8F7CCF2D
	cmp	w8, #1
	b.ne	.LBB8_3
// %bb.1:
	ldr	w8, [x20, :lo12:nexus.profile._Z6pausesv.8F7CCF2D]
	cbz	w8, .LBB8_3
// %bb.2:
	adrp	x8, :got:nexus_profile_resume
	adrp	x0, nexus.profile._Z6pausesv.8F7CCF2D
	add	x0, x0, :lo12:nexus.profile._Z6pausesv.8F7CCF2D
	ldr	x8, [x8, :got_lo12:nexus_profile_resume]
	add	x1, x19, #24
	mov	x2, x29
	blr	x8
.LBB8_3:
	ldrb	w8, [x19, #19]
	adrp	x21, nexus.trace._Z6pausesv.A0C21FDC
	cmp	w8, #1
	b.ne	.LBB8_6
// %bb.4:
	ldr	w8, [x21, :lo12:nexus.trace._Z6pausesv.A0C21FDC]
	cbz	w8, .LBB8_6
// %bb.5:
	adrp	x8, :got:nexus_trace_resume
	adrp	x0, nexus.trace._Z6pausesv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z6pausesv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_resume]
	add	x1, x19, #56
	mov	x2, x29
	blr	x8
.LBB8_6:
	ldrb	w8, [x19, #19]
	cmp	w8, #1
	b.ne	.LBB8_9
// %bb.7:
	strb	wzr, [x19, #19]
	ldr	w8, [x21, :lo12:nexus.trace._Z6pausesv.A0C21FDC]
	cbz	w8, .LBB8_9
// %bb.8:
	adrp	x8, :got:nexus_trace_exit
	adrp	x0, nexus.trace._Z6pausesv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z6pausesv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_exit]
	add	x1, x19, #56
	blr	x8
.LBB8_9:
	ldrb	w8, [x19, #18]
	cmp	w8, #1
	b.ne	.LBB8_12
// %bb.10:
	strb	wzr, [x19, #18]
	ldr	w8, [x20, :lo12:nexus.profile._Z6pausesv.8F7CCF2D]
	cbz	w8, .LBB8_12
// %bb.11:
	adrp	x8, :got:nexus_profile_exit
	adrp	x0, nexus.profile._Z6pausesv.8F7CCF2D
	add	x0, x0, :lo12:nexus.profile._Z6pausesv.8F7CCF2D
	ldr	x8, [x8, :got_lo12:nexus_profile_exit]
	add	x1, x19, #24
	blr	x8
.LBB8_12:
	mov	x0, x19
	mov	w1, #88                         // =0x58
	.cfi_def_cfa wsp, 48
	ldp	x20, x19, [sp, #32]             // 16-byte Folded Reload
	ldr	x21, [sp, #16]                  // 8-byte Folded Reload
	ldp	x29, x30, [sp], #48             // 16-byte Folded Reload
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w30
	.cfi_restore w29
	b	_ZdlPvm
.Lfunc_end8:
	.size	_Z6pausesv.resume, .Lfunc_end8-_Z6pausesv.resume
	.cfi_endproc
                                        // -- End function
	.p2align	2                               // -- Begin function _Z6pausesv.destroy
	.type	_Z6pausesv.destroy,@function
_Z6pausesv.destroy:                     // @_Z6pausesv.destroy
	.cfi_startproc
// %bb.0:
	stp	x29, x30, [sp, #-48]!           // 16-byte Folded Spill
	.cfi_def_cfa_offset 48
	str	x21, [sp, #16]                  // 8-byte Folded Spill
	stp	x20, x19, [sp, #32]             // 16-byte Folded Spill
	mov	x29, sp
	.cfi_def_cfa w29, 48
	.cfi_offset w19, -8
	.cfi_offset w20, -16
	.cfi_offset w21, -32
	.cfi_offset w30, -40
	.cfi_offset w29, -48
	ldrb	w8, [x0, #18]
	mov	x19, x0
	adrp	x20, nexus.profile._Z6pausesv.8F7CCF2D
	cmp	w8, #1
	b.ne	.LBB9_3
// %bb.1:
	ldr	w8, [x20, :lo12:nexus.profile._Z6pausesv.8F7CCF2D]
	cbz	w8, .LBB9_3
// %bb.2:
	adrp	x8, :got:nexus_profile_resume
	adrp	x0, nexus.profile._Z6pausesv.8F7CCF2D
	add	x0, x0, :lo12:nexus.profile._Z6pausesv.8F7CCF2D
	ldr	x8, [x8, :got_lo12:nexus_profile_resume]
	add	x1, x19, #24
	mov	x2, x29
	blr	x8
.LBB9_3:
	ldrb	w8, [x19, #19]
	adrp	x21, nexus.trace._Z6pausesv.A0C21FDC
	cmp	w8, #1
	b.ne	.LBB9_6
// %bb.4:
	ldr	w8, [x21, :lo12:nexus.trace._Z6pausesv.A0C21FDC]
	cbz	w8, .LBB9_6
// %bb.5:
	adrp	x8, :got:nexus_trace_resume
	adrp	x0, nexus.trace._Z6pausesv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z6pausesv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_resume]
	add	x1, x19, #56
	mov	x2, x29
	blr	x8
.LBB9_6:
	ldrb	w8, [x19, #19]
	cmp	w8, #1
	b.ne	.LBB9_9
// %bb.7:
	strb	wzr, [x19, #19]
	ldr	w8, [x21, :lo12:nexus.trace._Z6pausesv.A0C21FDC]
	cbz	w8, .LBB9_9
// %bb.8:
	adrp	x8, :got:nexus_trace_exit
	adrp	x0, nexus.trace._Z6pausesv.A0C21FDC
	add	x0, x0, :lo12:nexus.trace._Z6pausesv.A0C21FDC
	ldr	x8, [x8, :got_lo12:nexus_trace_exit]
	add	x1, x19, #56
	blr	x8
.LBB9_9:
	ldrb	w8, [x19, #18]
	cmp	w8, #1
	b.ne	.LBB9_12
// %bb.10:
	strb	wzr, [x19, #18]
	ldr	w8, [x20, :lo12:nexus.profile._Z6pausesv.8F7CCF2D]
	cbz	w8, .LBB9_12
// %bb.11:
	adrp	x8, :got:nexus_profile_exit
	adrp	x0, nexus.profile._Z6pausesv.8F7CCF2D
	add	x0, x0, :lo12:nexus.profile._Z6pausesv.8F7CCF2D
	ldr	x8, [x8, :got_lo12:nexus_profile_exit]
	add	x1, x19, #24
	blr	x8
.LBB9_12:
	mov	x0, x19
	mov	w1, #88                         // =0x58
	.cfi_def_cfa wsp, 48
	ldp	x20, x19, [sp, #32]             // 16-byte Folded Reload
	ldr	x21, [sp, #16]                  // 8-byte Folded Reload
	ldp	x29, x30, [sp], #48             // 16-byte Folded Reload
	.cfi_def_cfa_offset 0
	.cfi_restore w19
	.cfi_restore w20
	.cfi_restore w21
	.cfi_restore w30
	.cfi_restore w29
	b	_ZdlPvm
.Lfunc_end9:
	.size	_Z6pausesv.destroy, .Lfunc_end9-_Z6pausesv.destroy
	.cfi_endproc
                                        // -- End function
	.type	_ZZ4mainE20nexus_site_profile35,@object // @_ZZ4mainE20nexus_site_profile35
	.data
	.p2align	3, 0x0
_ZZ4mainE20nexus_site_profile35:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	2                               // 0x2
	.xword	.L.str.1
	.xword	0
	.xword	.L.str.2
	.xword	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments
	.size	_ZZ4mainE20nexus_site_profile35, 40

	.type	.L.str.1,@object                // @.str.1
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str.1:
	.asciz	"int main()"
	.size	.L.str.1, 11

	.type	.L.str.2,@object                // @.str.2
.L.str.2:
	.asciz	"nexus.pb"
	.size	.L.str.2, 9

	.type	_ZZ4mainE23nexus_arguments_trace36,@object // @_ZZ4mainE23nexus_arguments_trace36
	.section	.rodata,"a",@progbits
	.p2align	3, 0x0
_ZZ4mainE23nexus_arguments_trace36:
	.zero	8
	.size	_ZZ4mainE23nexus_arguments_trace36, 8

	.type	_ZZ4mainE18nexus_site_trace36,@object // @_ZZ4mainE18nexus_site_trace36
	.data
	.p2align	3, 0x0
_ZZ4mainE18nexus_site_trace36:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	0                               // 0x0
	.xword	.L.str.3
	.xword	0
	.xword	0
	.xword	_ZZ4mainE23nexus_arguments_trace36
	.size	_ZZ4mainE18nexus_site_trace36, 40

	.type	.L.str.3,@object                // @.str.3
	.section	.rodata.str1.1,"aMS",@progbits,1
.L.str.3:
	.asciz	"block"
	.size	.L.str.3, 6

	.type	.Lnexus.trace._Z4stepv.A0C21FDC.name,@object // @nexus.trace._Z4stepv.A0C21FDC.name
.Lnexus.trace._Z4stepv.A0C21FDC.name:
	.asciz	"step"
	.size	.Lnexus.trace._Z4stepv.A0C21FDC.name, 5

	.type	.Lnexus.trace._Z4stepv.A0C21FDC.symbol,@object // @nexus.trace._Z4stepv.A0C21FDC.symbol
.Lnexus.trace._Z4stepv.A0C21FDC.symbol:
	.asciz	"_Z4stepv"
	.size	.Lnexus.trace._Z4stepv.A0C21FDC.symbol, 9

	.type	nexus.trace._Z4stepv.A0C21FDC,@object // @nexus.trace._Z4stepv.A0C21FDC
	.data
	.p2align	3, 0x0
nexus.trace._Z4stepv.A0C21FDC:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	0                               // 0x0
	.xword	.Lnexus.trace._Z4stepv.A0C21FDC.name
	.xword	.Lnexus.trace._Z4stepv.A0C21FDC.symbol
	.xword	0
	.xword	0
	.size	nexus.trace._Z4stepv.A0C21FDC, 40

	.type	.Lnexus.trace._Z5failsv.BA43218B.name,@object // @nexus.trace._Z5failsv.BA43218B.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.trace._Z5failsv.BA43218B.name:
	.asciz	"fails"
	.size	.Lnexus.trace._Z5failsv.BA43218B.name, 6

	.type	.Lnexus.trace._Z5failsv.BA43218B.symbol,@object // @nexus.trace._Z5failsv.BA43218B.symbol
.Lnexus.trace._Z5failsv.BA43218B.symbol:
	.asciz	"_Z5failsv"
	.size	.Lnexus.trace._Z5failsv.BA43218B.symbol, 10

	.type	.Lnexus.trace._Z5failsv.BA43218B.arguments.0,@object // @nexus.trace._Z5failsv.BA43218B.arguments.0
.Lnexus.trace._Z5failsv.BA43218B.arguments.0:
	.asciz	"emit"
	.size	.Lnexus.trace._Z5failsv.BA43218B.arguments.0, 5

	.type	.Lnexus.trace._Z5failsv.BA43218B.arguments,@object // @nexus.trace._Z5failsv.BA43218B.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3, 0x0
.Lnexus.trace._Z5failsv.BA43218B.arguments:
	.xword	.Lnexus.trace._Z5failsv.BA43218B.arguments.0
	.xword	0
	.size	.Lnexus.trace._Z5failsv.BA43218B.arguments, 16

	.type	nexus.trace._Z5failsv.BA43218B,@object // @nexus.trace._Z5failsv.BA43218B
	.data
	.p2align	3, 0x0
nexus.trace._Z5failsv.BA43218B:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	0                               // 0x0
	.xword	.Lnexus.trace._Z5failsv.BA43218B.name
	.xword	.Lnexus.trace._Z5failsv.BA43218B.symbol
	.xword	0
	.xword	.Lnexus.trace._Z5failsv.BA43218B.arguments
	.size	nexus.trace._Z5failsv.BA43218B, 40

	.type	.Lnexus.trace._Z7dormantv.F6281A48.name,@object // @nexus.trace._Z7dormantv.F6281A48.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.trace._Z7dormantv.F6281A48.name:
	.asciz	"dormant"
	.size	.Lnexus.trace._Z7dormantv.F6281A48.name, 8

	.type	.Lnexus.trace._Z7dormantv.F6281A48.symbol,@object // @nexus.trace._Z7dormantv.F6281A48.symbol
.Lnexus.trace._Z7dormantv.F6281A48.symbol:
	.asciz	"_Z7dormantv"
	.size	.Lnexus.trace._Z7dormantv.F6281A48.symbol, 12

	.type	.Lnexus.trace._Z7dormantv.F6281A48.arguments.0,@object // @nexus.trace._Z7dormantv.F6281A48.arguments.0
.Lnexus.trace._Z7dormantv.F6281A48.arguments.0:
	.asciz	"none"
	.size	.Lnexus.trace._Z7dormantv.F6281A48.arguments.0, 5

	.type	.Lnexus.trace._Z7dormantv.F6281A48.arguments,@object // @nexus.trace._Z7dormantv.F6281A48.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3, 0x0
.Lnexus.trace._Z7dormantv.F6281A48.arguments:
	.xword	.Lnexus.trace._Z7dormantv.F6281A48.arguments.0
	.xword	0
	.size	.Lnexus.trace._Z7dormantv.F6281A48.arguments, 16

	.type	nexus.trace._Z7dormantv.F6281A48,@object // @nexus.trace._Z7dormantv.F6281A48
	.data
	.p2align	3, 0x0
nexus.trace._Z7dormantv.F6281A48:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	0                               // 0x0
	.xword	.Lnexus.trace._Z7dormantv.F6281A48.name
	.xword	.Lnexus.trace._Z7dormantv.F6281A48.symbol
	.xword	0
	.xword	.Lnexus.trace._Z7dormantv.F6281A48.arguments
	.size	nexus.trace._Z7dormantv.F6281A48, 40

	.type	nexus.trace._Z6pausesv.A0C21FDC,@object // @nexus.trace._Z6pausesv.A0C21FDC
	.p2align	3, 0x0
nexus.trace._Z6pausesv.A0C21FDC:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	1                               // 0x1
	.xword	.Lnexus.profile._Z6pausesv.8F7CCF2D.name
	.xword	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol
	.xword	0
	.xword	0
	.size	nexus.trace._Z6pausesv.A0C21FDC, 40

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.name,@object // @nexus.profile._Z6pausesv.8F7CCF2D.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.profile._Z6pausesv.8F7CCF2D.name:
	.asciz	"pauses"
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.name, 7

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol,@object // @nexus.profile._Z6pausesv.8F7CCF2D.symbol
.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol:
	.asciz	"_Z6pausesv"
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol, 11

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.file,@object // @nexus.profile._Z6pausesv.8F7CCF2D.file
.Lnexus.profile._Z6pausesv.8F7CCF2D.file:
	.asciz	"pauses.pb"
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.file, 10

	.type	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments,@object // @nexus.profile._Z6pausesv.8F7CCF2D.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	3, 0x0
.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments:
	.xword	.Lnexus.profile._Z4workv.9502A0BA.arguments.0
	.xword	0
	.size	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments, 16

	.type	nexus.profile._Z6pausesv.8F7CCF2D,@object // @nexus.profile._Z6pausesv.8F7CCF2D
	.data
	.p2align	3, 0x0
nexus.profile._Z6pausesv.8F7CCF2D:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	1                               // 0x1
	.xword	.Lnexus.profile._Z6pausesv.8F7CCF2D.name
	.xword	.Lnexus.profile._Z6pausesv.8F7CCF2D.symbol
	.xword	.Lnexus.profile._Z6pausesv.8F7CCF2D.file
	.xword	.Lnexus.profile._Z6pausesv.8F7CCF2D.arguments
	.size	nexus.profile._Z6pausesv.8F7CCF2D, 40

	.type	.Lnexus.profile._Z4workv.9502A0BA.name,@object // @nexus.profile._Z4workv.9502A0BA.name
	.section	.rodata.str1.1,"aMS",@progbits,1
.Lnexus.profile._Z4workv.9502A0BA.name:
	.asciz	"work"
	.size	.Lnexus.profile._Z4workv.9502A0BA.name, 5

	.type	.Lnexus.profile._Z4workv.9502A0BA.symbol,@object // @nexus.profile._Z4workv.9502A0BA.symbol
.Lnexus.profile._Z4workv.9502A0BA.symbol:
	.asciz	"_Z4workv"
	.size	.Lnexus.profile._Z4workv.9502A0BA.symbol, 9

	.type	.Lnexus.profile._Z4workv.9502A0BA.arguments.0,@object // @nexus.profile._Z4workv.9502A0BA.arguments.0
.Lnexus.profile._Z4workv.9502A0BA.arguments.0:
	.asciz	"work.pb"
	.size	.Lnexus.profile._Z4workv.9502A0BA.arguments.0, 8

	.type	.Lnexus.profile._Z4workv.9502A0BA.arguments.1,@object // @nexus.profile._Z4workv.9502A0BA.arguments.1
.Lnexus.profile._Z4workv.9502A0BA.arguments.1:
	.asciz	"threads=caller"
	.size	.Lnexus.profile._Z4workv.9502A0BA.arguments.1, 15

	.type	.Lnexus.profile._Z4workv.9502A0BA.arguments,@object // @nexus.profile._Z4workv.9502A0BA.arguments
	.section	.data.rel.ro,"aw",@progbits
	.p2align	4, 0x0
.Lnexus.profile._Z4workv.9502A0BA.arguments:
	.xword	.Lnexus.profile._Z4workv.9502A0BA.arguments.0
	.xword	.Lnexus.profile._Z4workv.9502A0BA.arguments.1
	.xword	0
	.size	.Lnexus.profile._Z4workv.9502A0BA.arguments, 24

	.type	nexus.profile._Z4workv.9502A0BA,@object // @nexus.profile._Z4workv.9502A0BA
	.data
	.p2align	3, 0x0
nexus.profile._Z4workv.9502A0BA:
	.word	1                               // 0x1
	.hword	1                               // 0x1
	.hword	0                               // 0x0
	.xword	.Lnexus.profile._Z4workv.9502A0BA.name
	.xword	.Lnexus.profile._Z4workv.9502A0BA.symbol
	.xword	.Lnexus.profile._Z4workv.9502A0BA.arguments.0
	.xword	.Lnexus.profile._Z4workv.9502A0BA.arguments
	.size	nexus.profile._Z4workv.9502A0BA, 40

	.section	".linker-options","e",@llvm_linker_options
	.data
	.p2align	3, 0x0
.L_ZTIi.DW.stub:
	.xword	_ZTIi
	.hidden	DW.ref.__gxx_personality_v0
	.weak	DW.ref.__gxx_personality_v0
	.section	.data.DW.ref.__gxx_personality_v0,"awG",@progbits,DW.ref.__gxx_personality_v0,comdat
	.p2align	3, 0x0
	.type	DW.ref.__gxx_personality_v0,@object
	.size	DW.ref.__gxx_personality_v0, 8
DW.ref.__gxx_personality_v0:
	.xword	__gxx_personality_v0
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
