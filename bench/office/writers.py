"""Writers of sample files. Each takes a path, a size and a source of words, all of which it makes visible."""
import datetime

import docx
import nbformat
import openpyxl
import pptx
import xlsxwriter
from ebooklib import epub
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches


def report(path, size, words):
    doc = docx.Document()
    doc.sections[0].header.paragraphs[0].text = words(4)
    doc.sections[0].footer.paragraphs[0].text = words(4)
    for i in range(size):
        doc.add_heading(words(3), 1 + i % 3)
        paragraph = doc.add_paragraph(words(60) + " ")
        stressed = paragraph.add_run(words(3))
        stressed.bold = True
        if i % 5 == 0:
            doc.add_comment(stressed, text=words(6), author="Editor")
        for style in ("List Number", "List Number 2", "List Bullet", "Quote"):
            doc.add_paragraph(words(8), style)
        table = doc.add_table(4, 3)
        table.cell(0, 0).merge(table.cell(0, 1)).text = words(2)
        for row in table.rows[1:]:
            for cell in row.cells:
                cell.text = words(2)
        if i % 4 == 0:
            table.cell(0, 2).add_table(1, 2).cell(0, 1).text = words(2)
    doc.save(path)


def deck(path, size, words):
    slides = pptx.Presentation()
    place = Inches(1), Inches(5), Inches(6), Inches(2)
    for i in range(size):
        slide = slides.slides.add_slide(slides.slide_layouts[1])
        slide.shapes.title.text = words(4)
        slide.placeholders[1].text = "\n".join(words(7) for _ in range(4))
        slide.notes_slide.notes_text_frame.text = words(20)
        if i % 3 == 0:
            for cell in slide.shapes.add_table(3, 3, *place).table.iter_cells():
                cell.text = words(1)
        elif i % 3 == 1:
            slide.shapes.add_group_shape().shapes.add_textbox(*place).text = words(6)
        else:
            data = CategoryChartData()
            data.categories = [words(1) for _ in range(4)]
            data.add_series(words(1), (1.5, 2, 3, 5))
            slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *place, data)
    slides.save(path)


def ledger(path, size, words):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append([words(3)])
    sheet.merge_cells("A1:F1")
    sheet.append([words(1) for _ in range(6)])
    for i in range(size * 50):
        sheet.append([words(2), datetime.date(2020, 1, 1) + datetime.timedelta(i % 2000), i, i * 3.17, i % 997 / 997, words(1)])
        sheet.cell(i + 3, 4).number_format = '"$"#,##0.00'
        sheet.cell(i + 3, 5).number_format = "0.0%"
    book.save(path)


def dashboard(path, size, words):
    with xlsxwriter.Workbook(path) as book:
        for _ in range(size // 4):
            sheet = book.add_worksheet(words(1))
            for row in range(20):
                sheet.write_row(row, 0, [words(2), row * 7])
                sheet.write_formula(row, 2, f"=B{row + 1}*2", None, row * 14)
            sheet.write_comment("A2", words(6))
            sheet.insert_textbox("E2", words(10))
            chart = book.add_chart({"type": "line"})
            chart.add_series({"name": words(1), "values": [sheet.name, 1, 1, 5, 1]})
            chart.set_title({"name": words(3)})
            sheet.insert_chart("E12", chart)


def novel(path, size, words):
    book = epub.EpubBook()
    book.set_title("Sample")
    for i in range(size):
        body = f"<h1>{words(3)}</h1>" + "".join(f"<p>{words(50)} <em>{words(2)}</em></p>" for _ in range(10))
        book.spine.append(book.add_item(epub.EpubHtml(file_name=f"{i}.xhtml", content=body)))
    book.add_item(epub.EpubNcx())
    epub.write_epub(path, book)


def analysis(path, size, words):
    new, cells = nbformat.v4, []
    for _ in range(size):
        outputs = [new.new_output("stream", text=words(8)), new.new_output("display_data", {"image/png": "A" * 20000})]
        cells += [new.new_markdown_cell(f"## {words(3)}\n\n{words(40)}"), new.new_code_cell(f"print('{words(8)}')", outputs=outputs)]
    nbformat.write(new.new_notebook(cells=cells), path)


WRITERS = {"report.docx": report, "deck.pptx": deck, "ledger.xlsx": ledger, "dashboard.xlsx": dashboard, "novel.epub": novel, "analysis.ipynb": analysis}
