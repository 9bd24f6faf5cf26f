"""A small site that states one deadline on three pages."""

from tests.support.site import html

FILLER = "<p>Our campus lies by the river, and visitors are welcome on weekdays.</p>"


def university(deadline="1 May 2027"):
    return {
        path: html(f"<h1>{title}</h1><p>The application deadline is {deadline}.</p><p>{more}</p>{FILLER}", title)
        for path, title, more in (
            ("/admissions", "Admissions", "Send your transcript and two references."),
            ("/faq", "Questions", "Write to the registry if you need more help."),
            ("/computing", "Computing", "Programming experience is useful but optional."),
        )
    }


def deadline_constraint(website, *paths):
    places = ", ".join(f'{{ url = "{website.at(path)}", select = "h1 + p" }}' for path in paths)
    return f'[[constraint]]\nname = "Deadline"\nkind = "equal"\ncompare = "date"\nplaces = [{places}]\n'


def stale_paths(stored):
    return sorted({"/" + quote.url.split("/", 3)[3] for quote in stored.finding.stale})
