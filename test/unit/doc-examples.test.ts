import { testExamples } from '../support/doc-examples.js'

testExamples('unit')
