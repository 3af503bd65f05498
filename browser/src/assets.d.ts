declare module "*.css";
declare module "*.py" {
  const source: string;
  export default source;
}
