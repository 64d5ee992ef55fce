<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
  <cols><col min="1" max="{{ letters|length }}" width="20" customWidth="1"/></cols>
  <sheetData>
    {% for row in rows %}
      {% set number = loop.index %}
      <row r="{{ number }}">
        {% for value in row %}
          {% if value is string %}
            <c r="{{ letters[loop.index0] }}{{ number }}" t="inlineStr"><is><t xml:space="preserve">{{ value }}</t></is></c>
          {% elif value is plottable %}
            <c r="{{ letters[loop.index0] }}{{ number }}" s="{{ loop.index }}"><v>{{ value }}</v></c>
          {% endif %}
        {% endfor %}
      </row>
    {% endfor %}
  </sheetData>
</worksheet>
