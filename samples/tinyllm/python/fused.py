"""Operations that are fused in Triton, for use from PyTorch."""

import torch
import triton
import triton.language as tl


def is_hopper_or_later():
    return torch.cuda.get_device_capability()[0] >= 9


@triton.jit
def scale_logits_kernel(logits_ptr, temperature, size, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(logits_ptr + at, tl.load(logits_ptr + at, mask=at < size) / temperature, mask=at < size)


@triton.jit
def fast_tanh(x):
    return tl.inline_asm_elementwise("tanh.approx.f32 $0, $1;", "=f,f", [x], dtype=tl.float32, is_pure=True, pack=1)


@triton.jit
def soft_cap_kernel(logits_ptr, cap, size, BLOCK: tl.constexpr, OVERLAP: tl.constexpr):
    if OVERLAP:
        tl.extra.cuda.gdc_wait()
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    logits = tl.load(logits_ptr + at, mask=at < size)
    tl.store(logits_ptr + at, cap * fast_tanh(logits / cap), mask=at < size)


def scale_logits(logits, temperature):
    scale_logits_kernel[(triton.cdiv(logits.numel(), 1024),)](logits, temperature, logits.numel(), BLOCK=1024)


def soft_cap(logits, cap):
    grid = (triton.cdiv(logits.numel(), 8192),)
    soft_cap_kernel[grid](logits, cap, logits.numel(), BLOCK=8192, OVERLAP=is_hopper_or_later(), num_warps=32)
