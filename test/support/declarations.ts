import { readFileSync } from 'node:fs'
import { ts } from '@ts-morph/bootstrap'

/** For each top-level declaration in a rolled-up .d.ts file: whether it is exported, and the names that it uses. */
export function declarationsIn(path: string): Map<string, { isExported: boolean; uses: Set<string> }> {
  const file = ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true)
  const declarations = new Map()
  const renamed = []
  for (const statement of file.statements) {
    if (ts.isExportDeclaration(statement))
      renamed.push(...statement.exportClause.elements.map(({ propertyName, name }) => (propertyName ?? name).text))
    const { name } = ts.isVariableStatement(statement) ? statement.declarationList.declarations[0] : statement
    if (!name) continue
    const uses = declarations.get(name.text)?.uses ?? new Set()
    const visit = (node) => {
      const used = node.typeName ?? node.exprName ?? (ts.isExpressionWithTypeArguments(node) && node.expression)
      if (used) uses.add(used.getText().split('.')[0])
      ts.forEachChild(node, visit)
    }
    visit(statement)
    const isExported = statement.modifiers.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword)
    declarations.set(name.text, { isExported, uses })
  }
  for (const name of renamed) declarations.get(name).isExported = true
  return declarations
}
