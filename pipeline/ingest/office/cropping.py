"""Office keeps the whole of a cropped picture. What its author cut away must not be published."""

from io import BytesIO

Crop = tuple[float, ...]  # the share cut from the left, top, right and bottom

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


def cropped(data: bytes, crop: Crop) -> tuple[bytes, str] | None:
    """What is left, and its suffix; None if the picture cannot be cut."""
    from PIL import Image

    left, top, right, bottom = crop
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as whole:
            width, height = whole.size
            rest = whole.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
            kind = "jpeg" if whole.format == "JPEG" else "png"
            rest.save(file := BytesIO(), kind, quality=92)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return file.getvalue(), f".{kind}"
