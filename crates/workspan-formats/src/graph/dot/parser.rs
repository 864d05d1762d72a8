//! The grammar of DOT, with Graphviz's rules for subgraphs and default attributes.
//! What the attributes mean is for a [`Meaning`] to say.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use workspan_dag::Task;

use super::lexer::Token;
use super::tokens::Tokens;
use crate::graph::builder::Builder;
use crate::graph::error::Error;

/// Each level of subgraphs is a level of recursion.
const MAX_NESTING: usize = 100;

#[derive(Clone)]
pub(in crate::graph) struct Attribute<'a> {
    /// Its index among the [`Meaning::keys`].
    pub(in crate::graph) key: usize,
    pub(in crate::graph) value: Cow<'a, str>,
    offset: usize,
}

/// Turns nodes and edges with attributes into tasks and dependencies.
pub(in crate::graph) trait Meaning<'a> {
    /// The attributes that matter, in any case. All others are skipped.
    fn keys(&self) -> &[&str];

    /// Whether the attribute with this key matters on an edge too.
    fn is_for_edges(&self, key: usize) -> bool;

    fn node(
        &mut self,
        builder: &mut Builder,
        node: Task,
        attribute: &Attribute<'a>,
    ) -> Result<(), Error>;

    /// `attribute` is the edge's last.
    fn edge(
        &mut self,
        builder: &mut Builder,
        ends: (Task, Task),
        attribute: Option<&Attribute<'a>>,
    ) -> Result<(), Error>;
}

pub(in crate::graph) fn parse<'a>(
    text: &'a str,
    builder: &mut Builder,
    meaning: &mut impl Meaning<'a>,
) -> Result<(), Error> {
    let mut parser = Parser {
        tokens: Tokens::new(text, builder)?,
        builder,
        meaning,
        scopes: vec![Scope::default()],
        open: vec![0],
        named: FxHashMap::default(),
        operands: Vec::new(),
    };
    parser.graph()
}

/// The graph or a subgraph.
#[derive(Default)]
struct Scope<'a> {
    /// A subgraph's nodes, perhaps with repeats.
    members: Vec<Task>,
    node_defaults: Vec<Attribute<'a>>,
    edge_default: Option<Attribute<'a>>,
}

/// One end of an edge operator.
#[derive(Clone, Copy)]
enum Operand {
    Node(Task),
    /// Such as `a, b`: the members of a scope that is never opened.
    List(usize),
    Subgraph(usize),
}

impl Operand {
    fn nodes<'s>(&'s self, scopes: &'s [Scope<'_>]) -> &'s [Task] {
        match self {
            Self::Node(node) => std::slice::from_ref(node),
            Self::List(scope) | Self::Subgraph(scope) => &scopes[*scope].members,
        }
    }
}

struct Parser<'a, 'b, M> {
    tokens: Tokens<'a>,
    builder: &'b mut Builder,
    meaning: &'b mut M,
    scopes: Vec<Scope<'a>>,
    /// The scopes that enclose the next token, from the graph inwards.
    open: Vec<usize>,
    /// Each named subgraph, by its parent and its name: it can be opened again.
    named: FxHashMap<(usize, Cow<'a, str>), usize>,
    /// The operands of all the edge statements that are under way.
    operands: Vec<Operand>,
}

impl<'a, M: Meaning<'a>> Parser<'a, '_, M> {
    fn graph(&mut self) -> Result<(), Error> {
        self.accept(&Token::Keyword("strict"))?;
        if *self.tokens.next() == Token::Keyword("graph") {
            let message = "dependencies need a direction: write `digraph`, with `->` for each edge";
            return Err(self.tokens.error(message));
        }
        self.expect(&Token::Keyword("digraph"), "`digraph`")?;
        self.optional_id()?;
        self.body()?;
        self.accept(&Token::Sign(b';'))?;
        self.expect(&Token::End, "the end of the file, which holds one graph")
    }

    fn body(&mut self) -> Result<(), Error> {
        self.expect(&Token::Sign(b'{'), "`{`")?;
        while !self.accept(&Token::Sign(b'}'))? {
            self.statement()?;
            self.accept(&Token::Sign(b';'))?;
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<(), Error> {
        if let Token::Keyword(kind @ ("graph" | "node" | "edge")) = *self.tokens.next() {
            self.tokens.advance(self.builder)?;
            return self.defaults(kind);
        }
        let first = match self.optional_id()? {
            Some(_) if self.accept(&Token::Sign(b'='))? => return self.id("a value").map(drop),
            Some(name) => self.nodes(&name)?,
            None => self.subgraph("a statement or `}`")?,
        };
        let base = self.operands.len();
        self.operands.push(first);
        let offset = self.tokens.offset();
        while self.accept(&Token::Arrow)? {
            let operand = match self.optional_id()? {
                Some(name) => self.nodes(&name)?,
                None => self.subgraph("a node or a subgraph after `->`")?,
            };
            self.operands.push(operand);
        }
        if *self.tokens.next() == Token::Dashes {
            return Err(self.tokens.error("the edges of a digraph are written `->`"));
        }
        let attributes = self.attributes()?;
        if self.operands.len() > base + 1 {
            self.edges(base, attributes, offset)?;
        } else if !matches!(first, Operand::Subgraph(_)) {
            for &node in first.nodes(&self.scopes) {
                describe(&self.tokens, self.builder, self.meaning, node, &attributes)?;
            }
        }
        self.operands.truncate(base);
        Ok(())
    }

    fn defaults(&mut self, kind: &str) -> Result<(), Error> {
        if *self.tokens.next() != Token::Sign(b'[') {
            return Err(self
                .tokens
                .unexpected(&format!("`[` after the keyword `{kind}`")));
        }
        for attribute in self.attributes()? {
            let scope = &mut self.scopes[self.open[self.open.len() - 1]];
            if kind == "node" {
                scope.node_defaults.retain(|old| old.key != attribute.key);
                scope.node_defaults.push(attribute);
            } else if kind == "edge" && self.meaning.is_for_edges(attribute.key) {
                scope.edge_default = Some(attribute);
            }
        }
        Ok(())
    }

    /// Joins each operand from `base` on to the next.
    fn edges(&mut self, base: usize, own: Vec<Attribute<'a>>, offset: usize) -> Result<(), Error> {
        for operand in &self.operands[base..] {
            if let Operand::Subgraph(scope) = *operand {
                self.scopes[scope].members.sort();
                self.scopes[scope].members.dedup();
            }
        }
        let own = own.iter().rfind(|own| self.meaning.is_for_edges(own.key));
        let mut inherited = (self.open.iter().rev()).flat_map(|&s| &self.scopes[s].edge_default);
        let attribute = own.or_else(|| inherited.next());
        let locate = |error| {
            self.tokens
                .locate(error, attribute.map_or(offset, |a| a.offset))
        };
        for pair in self.operands[base..].windows(2) {
            let (tails, heads) = (pair[0].nodes(&self.scopes), pair[1].nodes(&self.scopes));
            (self.builder.allow_edges(tails.len() * heads.len())).map_err(locate)?;
            for ends in tails
                .iter()
                .flat_map(|&a| heads.iter().map(move |&b| (a, b)))
            {
                (self.meaning.edge(self.builder, ends, attribute)).map_err(locate)?;
            }
        }
        Ok(())
    }

    /// The node `name`, with any that commas join to it.
    fn nodes(&mut self, name: &str) -> Result<Operand, Error> {
        let first = self.node(name)?;
        if *self.tokens.next() != Token::Sign(b',') {
            return Ok(Operand::Node(first));
        }
        let mut list = Scope::default();
        list.members.push(first);
        while self.accept(&Token::Sign(b','))? {
            let name = self.id("a node after `,`")?;
            list.members.push(self.node(&name)?);
        }
        self.scopes.push(list);
        Ok(Operand::List(self.scopes.len() - 1))
    }

    fn node(&mut self, name: &str) -> Result<Task, Error> {
        for _port_then_compass_point in 0..2 {
            if self.accept(&Token::Sign(b':'))? {
                self.id("a port after `:`")?;
            }
        }
        let known = self.builder.names.count();
        let node = self.builder.task(name);
        // Defaults reach only the nodes that are first named after them.
        for &scope in self.open.iter().filter(|_| node as usize == known) {
            let defaults = &self.scopes[scope].node_defaults;
            describe(&self.tokens, self.builder, self.meaning, node, defaults)?;
        }
        for &subgraph in &self.open[1..] {
            self.scopes[subgraph].members.push(node);
        }
        Ok(node)
    }

    fn subgraph(&mut self, expected: &str) -> Result<Operand, Error> {
        let name = if self.accept(&Token::Keyword("subgraph"))? {
            self.optional_id()?
        } else if *self.tokens.next() == Token::Sign(b'{') {
            None
        } else {
            return Err(self.tokens.unexpected(expected));
        };
        if self.open.len() > MAX_NESTING {
            let message = format!("subgraphs nest deeper than the limit of {MAX_NESTING}");
            return Err(self.tokens.error(message));
        }
        let (parent, new) = (self.open[self.open.len() - 1], self.scopes.len());
        let scope = name.map_or(new, |name| *self.named.entry((parent, name)).or_insert(new));
        self.scopes.extend((scope == new).then(Scope::default));
        self.open.push(scope);
        self.body()?;
        self.open.pop();
        Ok(Operand::Subgraph(scope))
    }

    /// The attributes that matter, of any lists that follow.
    fn attributes(&mut self) -> Result<Vec<Attribute<'a>>, Error> {
        let mut attributes = Vec::<Attribute<'a>>::new();
        while self.accept(&Token::Sign(b'['))? {
            while !self.accept(&Token::Sign(b']'))? {
                let name = self.id("an attribute or `]`")?;
                self.expect(&Token::Sign(b'='), "`=` after an attribute's name")?;
                let offset = self.tokens.offset();
                let value = self.id("a value after `=`")?;
                let mut keys = self.meaning.keys().iter();
                if let Some(key) = keys.position(|key| key.eq_ignore_ascii_case(&name)) {
                    attributes.retain(|old| old.key != key);
                    attributes.push(Attribute { key, value, offset });
                }
                if matches!(*self.tokens.next(), Token::Sign(b',' | b';')) {
                    self.tokens.advance(self.builder)?;
                }
            }
        }
        Ok(attributes)
    }

    #[inline(always)]
    fn accept(&mut self, token: &Token<'_>) -> Result<bool, Error> {
        let found = self.tokens.next() == token;
        if found {
            self.tokens.advance(self.builder)?;
        }
        Ok(found)
    }

    fn expect(&mut self, token: &Token<'_>, expected: &str) -> Result<(), Error> {
        let found = self.accept(token)?.then_some(());
        found.ok_or_else(|| self.tokens.unexpected(expected))
    }

    #[inline(always)]
    fn optional_id(&mut self) -> Result<Option<Cow<'a, str>>, Error> {
        let id = self.tokens.take_id();
        if id.is_some() {
            self.tokens.advance(self.builder)?;
        }
        Ok(id)
    }

    fn id(&mut self, expected: &str) -> Result<Cow<'a, str>, Error> {
        (self.optional_id()?).ok_or_else(|| self.tokens.unexpected(expected))
    }
}

fn describe<'a>(
    tokens: &Tokens<'a>,
    builder: &mut Builder,
    meaning: &mut impl Meaning<'a>,
    node: Task,
    attributes: &[Attribute<'a>],
) -> Result<(), Error> {
    attributes.iter().try_for_each(|attribute| {
        (meaning.node(builder, node, attribute)).map_err(|e| tokens.locate(e, attribute.offset))
    })
}
