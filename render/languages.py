"""Tells Korean, Japanese and Chinese apart, since they draw the same characters differently."""

import re
from collections import Counter

from render.document import Document, walk

# Fonts that Linux, macOS and Windows commonly have, the best first.
FONTS = {
    "ko": ("Noto Serif CJK KR", "Noto Sans CJK KR", "NanumMyeongjo", "UnBatang", "AppleMyungjo", "Malgun Gothic"),
    "ja": ("Noto Serif CJK JP", "Noto Sans CJK JP", "IPAexMincho", "Hiragino Mincho ProN", "Yu Gothic"),
    "zh-CN": ("Noto Serif CJK SC", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Songti SC", "SimSun"),
    "zh-TW": ("Noto Serif CJK TC", "Noto Sans CJK TC", "WenQuanYi Zen Hei", "Songti TC", "PMingLiU"),
}
NAMES = {"ko": "Korean", "ja": "Japanese", "zh-CN": "Chinese", "zh-TW": "Chinese"}

_HANGUL = re.compile(r"[\u1100-\u11ff\u3130-\u318f\uac00-\ud7af]")
_KANA = re.compile(r"[\u3041-\u30fa]")
_HAN = re.compile(r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")


class Languages:
    """Those of a document. Han characters with no Hangul or kana beside them are Chinese, unless it has kana."""

    def __init__(self, document: Document) -> None:
        text = _text_of(document)
        han = "".join(_HAN.findall(text))
        is_traditional = len(han.encode("big5", "ignore")) > len(han.encode("gb2312", "ignore"))
        self._of_han = "ja" if _KANA.search(text) else "zh-TW" if is_traditional else "zh-CN"
        counts = Counter(map(self.of, document))
        alone = {self.of(string) for string in walk(document) if isinstance(string, str)}
        self.used = [language for language, _ in counts.most_common() if language]
        self.used += sorted(alone - {"", *self.used})
        self.main = self.used[0] if self.used else ""

    def of(self, node: object) -> str:
        """The language's tag, or nothing for any other language."""
        text = _text_of(node)
        return "ko" if _HANGUL.search(text) else self._of_han if _HAN.search(text) or _KANA.search(text) else ""

    def foreign(self, node: object) -> str:
        """The node's language, if that is not the main one."""
        return language if len(self.used) > 1 and (language := self.of(node)) != self.main else ""


def _text_of(node: object) -> str:
    return " ".join(string for string in walk(node) if isinstance(string, str))
