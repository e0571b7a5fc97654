swagger: "2.0"
host: pets.example
basePath: /v2
schemes: [http]
consumes: [application/json]
securityDefinitions:
  key: {type: apiKey, in: header, name: X-Key}
parameters:
  Tags: {name: tags, in: query, type: array, items: {type: string}, collectionFormat: pipes}
paths:
  /pets/{id}:
    parameters:
      - {name: id, in: path, type: integer}
    put:
      parameters:
        - $ref: "#/parameters/Tags"
        - {name: pet, in: body, schema: {$ref: "#/definitions/Pet"}}
      responses:
        200: {schema: {$ref: "#/definitions/Pet"}}
    post:
      parameters:
        - {name: photo, in: formData, type: file, required: true}
        - {name: sizes, in: formData, type: array, collectionFormat: multi}
definitions:
  Pet:
    properties:
      name: {type: string, x-nullable: true}
