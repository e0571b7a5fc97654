openapi: 3.2.0
paths:
  /pets:
    query:
      parameters:
        - name: filter
          in: querystring
          content:
            application/x-www-form-urlencoded: {$ref: "#/components/mediaTypes/Form"}
    additionalOperations:
      COPY:
        requestBody:
          content:
            multipart/form-data: {schema: {properties: {file: {}}}}
components:
  mediaTypes:
    Form: {schema: {properties: {name: {type: string}}}}
