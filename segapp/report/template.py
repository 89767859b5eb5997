"""The report's HTML, for Jinja. Whatever is not marked safe is escaped."""

TEMPLATE = """\
{% macro chart(plot) %}
<figure class="chart">{{ plot.svg | safe }}<figcaption>{{ plot.caption }}</figcaption></figure>
{% endmacro %}
{% macro table(rows, kind="numbers") %}
<table class="{{ kind }}">
<tr>{% for cell in rows[0] %}<th>{{ cell }}</th>{% endfor %}</tr>
{% for row in rows[1:] %}<tr>{% for cell in row %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}
</table>
{% endmacro %}
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{{ title }}</title>
<style>
body { max-width: 860px; margin: 40px auto; padding: 0 20px; color: #1c1e21; background: white;
       font: 15px/1.5 system-ui, Helvetica, Arial, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px }
h2 { margin-top: 44px; padding-bottom: 4px; border-bottom: 1px solid #c9ccd2; font-size: 20px }
h3 { margin: 28px 0 8px; font-size: 16px }
h2, h3 { break-after: avoid }
nav a { margin-right: 16px; color: #1f5fbf; text-decoration: none }
figure { margin: 12px 0; break-inside: avoid }
svg, img { display: block; max-width: 100%; height: auto }
figcaption, .faint, summary { color: #5b616b; font-size: 13px }
figcaption b { color: #1c1e21 }
table { margin: 12px 0; width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 4px 10px; border-bottom: 1px solid #e4e6ea; text-align: left;
         vertical-align: top }
th { background: #f3f4f6 }
.numbers :is(th, td):not(:first-child) { text-align: right; font-variant-numeric: tabular-nums }
.words td:first-child { width: 30% }
.values td:first-child, .values th { white-space: nowrap }
.values td:last-child { min-width: 7em }
.grid { display: grid; grid-template-columns: 1fr 1fr; gap: 0 20px; align-items: start }
.absent { padding: 40px 16px; background: #f3f4f6; text-align: center }
.key { display: inline-block; width: 10px; height: 10px; margin: 0 5px 0 10px; border: 2px solid;
       border-radius: 50%; vertical-align: -2px }
.filled { background: currentColor; opacity: 0.6 }
pre { padding: 12px; background: #f3f4f6; white-space: pre-wrap; font-size: 12px }
ol { font-size: 13px }
@media print { nav { display: none } }
</style>
</head>
<body>
<div class="faint">segapp report</div>
<h1>{{ title }}</h1>
<p class="faint">{{ facts | join(" · ") }}</p>
<nav><a href="#results">Results</a><a href="#outliers">Outliers</a>
{% if pictures %}<a href="#overlays">Overlays</a>{% endif %}
<a href="#values">Values used</a><a href="#methods">Methods</a></nav>

<h2 id="results">Results</h2>
{% for section in sections %}
<h3>{{ section.title }}</h3>
{% for plot in section.charts %}{{ chart(plot) }}{% endfor %}
{% if section.rows | length > 13 %}
<details><summary>The numbers</summary>{{ table(section.rows) }}</details>
{% else %}{{ table(section.rows) }}{% endif %}
{% endfor %}

<h2 id="outliers">Outliers</h2>
{% if outliers[1:] %}{{ table(outliers, "words") }}{% else %}<p>No image stands out.</p>{% endif %}
<p class="faint">{{ outlier_rule }}</p>

{% if pictures %}
<h2 id="overlays">Overlays</h2>
<p class="faint">{{ shown }}, at one contrast where their channels are alike.
{% for name, colour, is_filled in legend %}
<span class="key{{ ' filled' if is_filled }}" style="color: {{ colour }}"></span>{{ name }}
{% endfor %}{% for note in between %}<br>{{ note }}{% endfor %}</p>
<div class="grid">
{% for picture in pictures %}
<figure>
{% if picture.address %}<img src="{{ picture.address }}" alt="{{ picture.title }}">
{% else %}<div class="absent faint">No overlay</div>{% endif %}
<figcaption><b>{{ picture.title }}</b><br>{{ picture.note }}</figcaption>
</figure>
{% endfor %}
</div>
{% endif %}

<h2 id="values">Values used</h2>
<div class="grid">
{% for layer, rows in used.items() %}
<div><h3>{{ layer }}</h3>{{ table(rows, "values") }}</div>
{% endfor %}
</div>
{% if recipe %}<details><summary>The recipe</summary><pre>{{ recipe }}</pre></details>{% endif %}

<h2 id="methods">Methods</h2>
<p>{{ methods.text }}</p>
<ol>{% for reference in methods.references %}<li>{{ reference }}</li>{% endfor %}</ol>
</body>
</html>
"""
