"""However a source was saved, it gives the same findings on the same lines."""

import pytest

from support import audit_sources

SOURCE = """// {comment}
__global__ void first(unsigned* out) {{  // {comment}
  const char* name = "{comment}";
  *out = __ballot(threadIdx.x > 3);
}}
/* {comment} */
#define READ_LANE(x) \\
  asm("mov.u32 %0, %%laneid;" : "=r"(x))
__global__ void second(unsigned* out) {{ READ_LANE(*out); }}
void run(unsigned* out) {{ first<<<1, 64>>>(out); }}
"""
# In GBK the last character ends in the byte of a backslash.
COMMENTS = {"utf-8": "größe 表", "utf-8-sig": "größe", "utf-16": "größe 表", "utf-16-be": "größe", "latin-1": "größe"}
COMMENTS |= {"gbk": "归约診", "shift_jis": "合計表", "cp1251": "сумма"}


def outcome(data):
    audit = audit_sources({"a.cu": data})
    places = [(each.rule, [place.line for place in each.locations], each.kernels) for each in audit.findings]
    return places, [(kernel.name, kernel.line) for kernel in audit.kernels], audit.coverage.skipped


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", COMMENTS)
def test_encoding_and_line_ends_change_nothing(encoding, newline):
    text = SOURCE.format(comment=COMMENTS[encoding]).replace("\n", newline)
    plain = outcome(SOURCE.format(comment="size").encode())
    assert [name for name, _ in plain[1]] == ["first", "second"] and len(plain[0]) == 2
    assert outcome(text.encode(encoding)) == plain


def test_the_gbk_comment_does_end_in_a_backslash_byte():
    assert COMMENTS["gbk"].encode("gbk").endswith(b"\\")


def test_a_backslash_after_a_character_that_is_not_ascii_continues_no_comment():
    assert [kernel.name for kernel in audit_sources("// é\\\n__global__ void k() {}\n").kernels] == ["k"]
    assert not audit_sources("// e\\\n__global__ void k() {}\n").kernels
