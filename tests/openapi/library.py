"""A FastAPI app, written with no thought for tools. Its own document is all that the tests know of it."""

from datetime import date
from enum import StrEnum
from itertools import count
from typing import Annotated, Any

from fastapi import Cookie, Depends, FastAPI, File, Form, Header, HTTPException, Query, Response, UploadFile
from fastapi.security import APIKeyHeader
from pydantic import BaseModel, Field, field_validator

KEY = "key-of-the-library"


def authorize(key: Annotated[str, Depends(APIKeyHeader(name="X-Key"))]) -> None:
    if key != KEY:
        raise HTTPException(403, f"{key} is not a key")


def operation_id(route: Any) -> str:
    return str(route.name)


app = FastAPI(dependencies=[Depends(authorize)], generate_unique_id_function=operation_id)


class Genre(StrEnum):
    FICTION = "fiction"
    SCIENCE = "science"


class Author(BaseModel):
    name: str = Field(min_length=1)
    born: date | None = None


class Book(BaseModel):
    title: str
    pages: int = Field(gt=0)
    author: Author
    genre: Genre = Genre.FICTION
    tags: list[str] = []

    @field_validator("title")
    @classmethod
    def is_not_shouted(cls, title: str) -> str:
        """A rule that no schema can state, so that only the server can refuse it."""
        if title.isupper():
            raise ValueError("must not be all capitals")
        return title


class Shelved(Book):
    id: int
    branch: str


books: dict[int, Shelved] = {}
covers: dict[int, tuple[bytes, str | None]] = {}
ids = count(1)


@app.post("/branches/{branch}/books", status_code=201)
def add_book(branch: str, book: Book) -> Shelved:
    shelved = Shelved(id=next(ids), branch=branch, **book.model_dump())
    books[shelved.id] = shelved
    return shelved


@app.get("/books")
def find_books(tag: Annotated[list[str], Query()]) -> list[Shelved]:
    return [book for book in books.values() if set(tag) <= set(book.tags)]


@app.get("/books/{id}")
def get_book(id: int) -> Shelved:
    if id not in books:
        raise HTTPException(404, f"there is no book {id}")
    return books[id]


@app.delete("/books/{id}", status_code=204)
def remove_book(id: int) -> None:
    del books[id]


@app.put("/books/{id}/cover")
async def set_cover(id: int, image: UploadFile, caption: Annotated[str, Form()]) -> dict[str, str | None]:
    covers[id] = (await image.read(), image.content_type)
    return {"name": image.filename, "caption": caption}


@app.post("/scans")
async def add_scans(
    pages: list[UploadFile], notes: Annotated[bytes, File()], index: UploadFile | None = None
) -> dict[str, Any]:
    sizes = {page.filename: len(await page.read()) for page in pages}
    return {"pages": sizes, "notes": len(notes), "index": index and index.filename}


@app.get("/books/{id}/cover", response_class=Response)
def get_cover(id: int) -> Response:
    return Response(covers[id][0], media_type=covers[id][1])


@app.post("/loans")
def borrow(
    reader: Annotated[str, Form()],
    book: Annotated[list[int], Form()],
    x_desk: Annotated[str, Header()],
    card: Annotated[str, Cookie()],
) -> dict[str, Any]:
    return {"reader": reader, "books": book, "desk": x_desk, "card": card}
